// Usage: MALLOC_PERTURB_=165 server-faults FAULT, with no launcher. It prints "survived", or crashes or
// hangs:
//   print         libpmix 4 to 6: a server that is no gateway is given output
//   refused-tool  libpmix 4 to 6.0: the host refuses a tool
//   other-user    libpmix 4 to 6: a client runs as another user than it was registered with
//   late-connect  libpmix 5 and 6: the host answers a connect after its PMIX_TIMEOUT
//   long-name     libpmix 4: a node's name starts with more than 50 letters
//   event         libpmix 5.0.0 and 5.0.1, and with SLURM_JOBID set up to 5.0.4: a client sends an event
// Give it a new, empty TMPDIR. Before 5.0.6 libpmix deletes that with everything in it: if it has mode 700,
// and from 5.0.2 on always.
#include <pmix_server.h>
#include <pmix_tool.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static pmix_proc_t client = {"job", 0};
static pmix_op_cbfunc_t answer;
static void* answerData;

static void refuse(pmix_info_t* info, size_t count, pmix_tool_connection_cbfunc_t done, void* data) {
  done(PMIX_ERR_NO_PERMISSIONS, &client, data);
}

static pmix_status_t hold(const pmix_proc_t* procs, size_t procCount, const pmix_info_t* info, size_t count,
                          pmix_op_cbfunc_t done, void* data) {
  answer = done;
  answerData = data;
  return PMIX_SUCCESS;
}

static pmix_status_t holdEvent(pmix_status_t code, const pmix_proc_t* source, pmix_data_range_t range,
                               pmix_info_t* info, size_t count, pmix_op_cbfunc_t done, void* data) {
  return hold(NULL, 0, info, count, done, data);
}

static int beChild(const char* role) {
  pmix_proc_t self, job = {"job", PMIX_RANK_WILDCARD};
  pmix_info_t info = {0};
  alarm(3);
  if (!strcmp(role, "tool")) {
    PMIx_Info_load(&info, PMIX_SERVER_URI, getenv("PMIX_SERVER_URI41"), PMIX_STRING);
    unsetenv("PMIX_NAMESPACE");
    unsetenv("PMIX_RANK");
    return PMIx_tool_init(&self, &info, 1) != PMIX_SUCCESS;
  }
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  if (!strcmp(role, "sender")) {
    PMIx_Notify_event(-5000, &self, PMIX_RANGE_SESSION, NULL, 0, NULL, NULL);
    return sleep(1);
  }
  PMIx_Info_load(&info, PMIX_TIMEOUT, &(int){1}, PMIX_INT);
  PMIx_Connect(&job, 1, &info, 1);
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

static void runChild(char* role, uid_t user) {
  pmix_info_t job[3] = {0};
  char** environment = NULL;
  char host[256], *nodes, *ranks;
  gethostname(host, sizeof host);
  PMIx_generate_regex(strcat(host, ",other"), &nodes);
  PMIx_generate_ppn("0;1", &ranks);
  PMIx_Info_load(&job[0], PMIX_JOB_SIZE, &(uint32_t){2}, PMIX_UINT32);
  PMIx_Info_load(&job[1], PMIX_NODE_MAP, nodes, PMIX_REGEX);
  PMIx_Info_load(&job[2], PMIX_PROC_MAP, ranks, PMIX_REGEX);
  PMIx_server_register_nspace(client.nspace, 1, job, 3, NULL, NULL);
  PMIx_server_register_client(&client, user, getegid(), NULL, NULL, NULL);
  PMIx_server_setup_fork(&client, &environment);
  if (fork() == 0) _exit(execle("/proc/self/exe", "server-faults", "child", role, NULL, environment));
  wait(NULL);
}

int main(int argc, char** argv) {
  if (argc != 2) return argc == 3 ? beChild(argv[2]) : 2;
  alarm(10);
  setenv("PMIX_MCA_gds", "hash", 1);
  static union {
    pmix_server_module_t module;
    char roomForLaterVersions[1024];
  } host = {.module = {.tool_connected = refuse, .connect = hold, .notify_event = holdEvent}};
  pmix_info_t tools = {0};
  PMIx_Info_load(&tools, PMIX_SERVER_TOOL_SUPPORT, &(bool){true}, PMIX_BOOL);
  if (PMIx_server_init(&host.module, &tools, 1) != PMIX_SUCCESS) return 1;

  char* map;
  pmix_byte_object_t line = {"line\n", 5};
  if (!strcmp(argv[1], "print")) {
    PMIx_server_IOF_deliver(&client, PMIX_FWD_STDOUT_CHANNEL, &line, NULL, 0, NULL, NULL);
  }
  if (!strcmp(argv[1], "refused-tool")) runChild("tool", geteuid());
  if (!strcmp(argv[1], "other-user")) runChild("client", geteuid() + 1);
  if (!strcmp(argv[1], "late-connect")) runChild("client", geteuid());
  if (!strcmp(argv[1], "event")) runChild("sender", geteuid());
  if (answer) answer(PMIX_SUCCESS, answerData);
  if (!strcmp(argv[1], "long-name")) {
    PMIx_generate_regex("nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn1", &map);
  }
  usleep(200000);
  PMIx_server_finalize();
  return puts("survived") < 0;
}

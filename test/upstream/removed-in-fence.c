// libpmix 5 and 6, run by itself: a job is deregistered while its client is in a fence. Later clients get the
// same descriptor and hang in init, so "two started" and "three started" are never printed.
#include <pmix.h>
#include <pmix_server.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

// Starts rank 0 of a new job of two, which waits in a fence for the other.
static pid_t start_job(const pmix_proc_t* first, char* program) {
  char node[256] = "", **env = NULL, *args[] = {program, NULL};
  gethostname(node, sizeof node - 1);
  pmix_info_t job[] = {{.key = PMIX_JOB_SIZE, .value = {.type = PMIX_UINT32, .data.uint32 = 2}},
                       {.key = PMIX_NODE_MAP, .value = {.type = PMIX_STRING, .data.string = node}},
                       {.key = PMIX_PROC_MAP, .value = {.type = PMIX_STRING, .data.string = "0,1"}}};
  PMIx_server_register_nspace(first->nspace, 2, job, 3, NULL, NULL);
  for (pmix_proc_t proc = *first; proc.rank < 2; proc.rank++)
    PMIx_server_register_client(&proc, getuid(), getgid(), NULL, NULL, NULL);
  PMIx_server_setup_fork(first, &env);
  pid_t client = fork();
  if (client == 0) _exit(execve(program, args, env));
  return client;
}

int main(int argc, char** argv) {
  pmix_proc_t self, firsts[] = {{"one", 0}, {"two", 0}, {"three", 0}};
  alarm(20);
  if (argc != 1) return 2;
  if (getenv("PMIX_RANK"))
    return PMIx_Init(&self, NULL, 0) || dprintf(1, "%s started\n", self.nspace) < 0 ||
           PMIx_Fence(NULL, 0, NULL, 0);
  // Newer libraries read a longer table than older headers declare.
  static struct {
    pmix_server_module_t module;
    void* later[8];
  } host = {0};
  setenv("PMIX_MCA_gds", "hash", 1);
  pmix_info_t monitor = {.key = PMIX_SERVER_ENABLE_MONITORING,
                         .value = {.type = PMIX_BOOL, .data.flag = true}};
  if (PMIx_server_init(&host.module, &monitor, 1) != PMIX_SUCCESS) return 1;
  for (int job = 0; job < 3; job++) {
    pid_t client = start_job(&firsts[job], argv[0]);
    sleep(2);
    PMIx_server_deregister_nspace(firsts[job].nspace, NULL, NULL);
    kill(client, SIGKILL);
    waitpid(client, NULL, 0);
  }
  return PMIx_server_finalize() != PMIX_SUCCESS;
}

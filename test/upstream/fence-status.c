// libpmix 5 and 6, run by itself: the host fails a fence of two clients, and one of them is told of success.
#include <pmix.h>
#include <pmix_server.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static pmix_status_t fail_fence(const pmix_proc_t procs[], size_t nprocs, const pmix_info_t info[],
                                size_t ninfo, char* data, size_t ndata, pmix_modex_cbfunc_t done,
                                void* context) {
  done(PMIX_ERR_TIMEOUT, NULL, 0, context, NULL, NULL);
  return PMIX_SUCCESS;
}

static int be_client(void) {
  pmix_proc_t self;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  printf("fence: %d\n", PMIx_Fence(NULL, 0, NULL, 0));
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

int main(int argc, char** argv) {
  if (argc > 1) return be_client();
  // Newer libraries read a longer table than older headers declare.
  static struct {
    pmix_server_module_t module;
    void* later[8];
  } host = {.module.fence_nb = fail_fence};
  setenv("PMIX_MCA_pmix_server_fence_localonly_opt", "0", 1);
  setenv("PMIX_MCA_gds", "hash", 1);
  if (PMIx_server_init(&host.module, NULL, 0) != PMIX_SUCCESS) return 1;
  char node[256] = "";
  gethostname(node, sizeof node - 1);
  pmix_info_t job[] = {{.key = PMIX_JOB_SIZE, .value = {.type = PMIX_UINT32, .data.uint32 = 2}},
                       {.key = PMIX_NODE_MAP, .value = {.type = PMIX_STRING}},
                       {.key = PMIX_PROC_MAP, .value = {.type = PMIX_STRING}}};
  job[1].value.data.string = node;
  job[2].value.data.string = "0,1";
  pmix_proc_t procs[] = {{"job", 0}, {"job", 1}};
  PMIx_server_register_nspace(procs[0].nspace, 2, job, 3, NULL, NULL);
  for (int rank = 0; rank < 2; rank++)
    PMIx_server_register_client(&procs[rank], getuid(), getgid(), NULL, NULL, NULL);
  for (int rank = 0; rank < 2; rank++) {
    char **env = NULL, *args[] = {argv[0], "client", NULL};
    PMIx_server_setup_fork(&procs[rank], &env);
    if (fork() == 0) _exit(execve(argv[0], args, env));
  }
  while (wait(NULL) > 0) continue;
  return PMIx_server_finalize() != PMIX_SUCCESS;
}

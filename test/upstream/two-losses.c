// libpmix 4 to 6, run by itself with MALLOC_PERTURB_=165: both members of a pending fence die, and the server
// crashes before it prints "survived". Which loss it sees first matters, so the argument 0 or 1 says who
// fences.
#include <pmix.h>
#include <pmix_server.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int be_client(unsigned fencer) {
  pmix_proc_t self;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  if (self.rank == fencer) PMIx_Fence(NULL, 0, NULL, 0);
  return pause();
}

// Stops the server while both clients are killed, so that it sees the two losses together.
static void kill_together(pid_t server, const pid_t clients[2]) {
  sleep(2);
  kill(server, SIGSTOP);
  usleep(200000);
  for (int rank = 1; rank >= 0; rank--) kill(clients[rank], SIGKILL);
  usleep(200000);
  kill(server, SIGCONT);
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  if (getenv("PMIX_RANK")) return be_client(atoi(argv[1]));
  // Newer libraries read a longer table than older headers declare.
  static struct {
    pmix_server_module_t module;
    void* later[8];
  } host = {0};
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
  pid_t clients[2];
  for (int rank = 0; rank < 2; rank++) {
    char **env = NULL, *args[] = {argv[0], argv[1], NULL};
    PMIx_server_setup_fork(&procs[rank], &env);
    if ((clients[rank] = fork()) == 0) _exit(execve(argv[0], args, env));
  }
  if (fork() == 0) {
    kill_together(getppid(), clients);
    _exit(0);
  }
  while (wait(NULL) > 0) continue;
  sleep(1);
  puts("survived");
  return PMIx_server_finalize() != PMIX_SUCCESS;
}

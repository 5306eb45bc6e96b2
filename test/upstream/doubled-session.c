// libpmix 5, as in `prterun --host n1:3,n2:1 --map-by node -n 2`: when a process of another job and then one
// of the owner's job wait for the same fetch from another node, their server doubles its list of session
// attributes. After ten rounds the list no longer fits in shared memory, and the next job to start there
// aborts the server.
#include <pmix.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void spawn_on_first_node(char* program, char* argument, pmix_nspace_t child) {
  char* words[] = {program, argument, NULL};
  pmix_info_t host, unbound;
  PMIx_Info_load(&host, PMIX_HOST, "n1", PMIX_STRING);
  PMIx_Info_load(&unbound, PMIX_BINDTO, "none", PMIX_STRING);
  pmix_app_t app = {.cmd = program, .argv = words, .maxprocs = 1, .info = &host, .ninfo = 1};
  PMIx_Spawn(&unbound, 1, &app, 1, child);
}

int main(int argc, char** argv) {
  pmix_proc_t self, owner, askers[2];
  pmix_info_t fresh[2];
  pmix_value_t mine = {.type = PMIX_STRING, .data.string = "value"}, *theirs;
  pmix_scope_t remote = PMIX_REMOTE;
  bool yes = true, is_child = argc > 1;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  if (is_child && strcmp(argv[1], "last") == 0) return puts("the last job started"), PMIx_Finalize(NULL, 0);
  PMIx_Put(PMIX_GLOBAL, "key", &mine);
  PMIx_Commit();
  if (!is_child) PMIx_Fence(NULL, 0, NULL, 0);

  if (self.rank == 1) {
    // Holds this node's answers back for most of the time, so that both askers come before each.
    for (int round = 0; round < 30; round++) {
      kill(getppid(), SIGSTOP), usleep(200000);
      kill(getppid(), SIGCONT), usleep(10000);
    }
  } else {
    PMIX_LOAD_PROCID(&owner, is_child ? argv[1] : self.nspace, 1);
    PMIX_LOAD_PROCID(&askers[0], owner.nspace, 0);
    askers[1] = self;
    if (!is_child) spawn_on_first_node(argv[0], self.nspace, askers[1].nspace);
    PMIx_Info_load(&fresh[0], PMIX_GET_REFRESH_CACHE, &yes, PMIX_BOOL);
    PMIx_Info_load(&fresh[1], PMIX_DATA_SCOPE, &remote, PMIX_SCOPE);
    for (int round = 0; round < 12; round++) {
      PMIx_Fence(askers, 2, NULL, 0);
      usleep(is_child ? 30000 : 60000);
      PMIx_Get(&owner, "key", fresh, 2, &theirs);
    }
    if (!is_child) spawn_on_first_node(argv[0], "last", askers[1].nspace);
  }
  if (!is_child) PMIx_Fence(NULL, 0, NULL, 0);
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

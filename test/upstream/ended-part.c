// PRRTE 3 and 5, two nodes, 2 ranks with --map-by node: ended-part NODE_OF_RANK_1. Rank 0 spawns a child
// there, and rank 1 ends. A group of rank 0 and the child, who are both alive, then never forms.
#include <pmix.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char** argv) {
  pmix_proc_t self, members[2];
  if (argc < 2 || PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  bool yes = true, isChild = argc > 2;
  if (!isChild && self.rank == 1) return sleep(1), PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
  pmix_info_t info = {0};
  members[0] = members[1] = self;
  if (isChild) {
    PMIX_LOAD_PROCID(&members[0], argv[2], 0);
  } else {
    PMIx_Info_load(&info, PMIX_HOST, argv[1], PMIX_STRING);
    char* words[] = {argv[0], argv[1], self.nspace, NULL};
    pmix_app_t app = {.cmd = argv[0], .argv = words, .maxprocs = 1, .info = &info, .ninfo = 1};
    if (PMIx_Spawn(NULL, 0, &app, 1, members[1].nspace) != PMIX_SUCCESS) return 1;
  }
  sleep(3);
  alarm(10);
  PMIx_Info_load(&info, PMIX_GROUP_ASSIGN_CONTEXT_ID, &yes, PMIX_BOOL);
  pmix_info_t* results = NULL;
  size_t count = 0;
  puts(PMIx_Error_string(PMIx_Group_construct("both", members, 2, &info, 1, &results, &count)));
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

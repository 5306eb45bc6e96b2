// libpmix 4 and 5, twice in one DVM with `prun -n 2`, the first time with an argument. Then rank 1 exits
// while rank 0 is in the construct. The server keeps that construct, so the second job's never ends.
#include <pmix.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char** argv) {
  (void)argv;
  pmix_proc_t self, both[2];
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  if (argc > 1 && self.rank == 1) return sleep(1), 1;
  for (int rank = 0; rank < 2; rank++) PMIX_LOAD_PROCID(&both[rank], self.nspace, rank);
  size_t count = 0;
  bool yes = true;
  pmix_info_t info = {0}, *results = NULL;
  PMIx_Info_load(&info, PMIX_GROUP_ASSIGN_CONTEXT_ID, &yes, PMIX_BOOL);
  puts(PMIx_Error_string(PMIx_Group_construct("pair", both, 2, &info, 1, &results, &count)));
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

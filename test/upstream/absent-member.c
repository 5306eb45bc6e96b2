// PRRTE 3 and 5, as in `prterun -n 2`: rank 1 finalizes and exits, and rank 0's fence over both then
// succeeds. With an argument the fence is over the wildcard and never ends, as it also does with rank 1 on
// another node.
#include <pmix.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char** argv) {
  (void)argv;
  pmix_proc_t both[2];
  if (PMIx_Init(&both[0], NULL, 0) != PMIX_SUCCESS) return 1;
  if (both[0].rank == 0) {
    sleep(1);
    PMIX_LOAD_PROCID(&both[1], both[0].nspace, 1);
    puts(PMIx_Error_string(argc > 1 ? PMIx_Fence(NULL, 0, NULL, 0) : PMIx_Fence(both, 2, NULL, 0)));
  }
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

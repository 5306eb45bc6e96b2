// libpmix 4 to 6, 2 ranks: rank 0 finalizes, starts again and fences. Rank 1's late finalize then ends that
// fence, which rank 1 has not entered.
#include <pmix.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  pmix_proc_t self;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  if (self.rank == 1) sleep(1);
  PMIx_Finalize(NULL, 0);
  if (self.rank == 1) return sleep(1), puts("rank 1 has not fenced") < 0;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  printf("fence: %s\n", PMIx_Error_string(PMIx_Fence(NULL, 0, NULL, 0)));
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

// Rank 0 aborts the job while all others wait in a fence, which none of them should come out of.
#include <pmix.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  pmix_proc_t self;
  setvbuf(stdout, NULL, _IONBF, 0);
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS || PMIx_Fence(NULL, 0, NULL, 0) != PMIX_SUCCESS) return 1;
  if (self.rank == 0) {
    usleep(100000);
    PMIx_Abort(3, "on purpose", NULL, 0);
  } else {
    PMIx_Fence(NULL, 0, NULL, 0);
  }
  printf("rank %u ran on\n", self.rank);
  return 1;
}

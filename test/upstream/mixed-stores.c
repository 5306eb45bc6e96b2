// libpmix 4 to 6 with a store in shared memory, as in `prterun -n 4`: odd ranks ask for the hash store. The
// server keeps one choice for the whole job, so in some runs a rank that is connecting meanwhile prints "has
// no local rank".
#include <pmix.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  if (atoi(getenv("PMIX_RANK")) % 2) setenv("PMIX_GDS_MODULE", "hash", 1);
  pmix_proc_t self;
  pmix_value_t* value;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  if (PMIx_Get(&self, PMIX_LOCAL_RANK, NULL, 0, &value) != PMIX_SUCCESS)
    printf("%u has no local rank\n", self.rank);
  PMIx_Fence(NULL, 0, NULL, 0);
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

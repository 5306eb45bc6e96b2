// PRRTE 3, as in `prterun --host n1,n2 -n 2`: connect_release destructs the second element of an array of
// one. valgrind shows that at the first connect, and a daemon crashes or hangs after some more. Never prints
// "done".
#include <pmix.h>
#include <stdio.h>

int main(void) {
  pmix_proc_t job;
  pmix_value_t value = {.type = PMIX_STRING, .data.string = "x"};
  if (PMIx_Init(&job, NULL, 0) != PMIX_SUCCESS) return 1;
  job.rank = PMIX_RANK_WILDCARD;
  PMIx_Put(PMIX_GLOBAL, "key", &value);
  PMIx_Commit();
  for (int round = 0; round < 1000; round++) {
    if (PMIx_Connect(&job, 1, NULL, 0) != PMIX_SUCCESS) return 1;
    if (PMIx_Disconnect(&job, 1, NULL, 0) != PMIX_SUCCESS) return 1;
  }
  puts("done");
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

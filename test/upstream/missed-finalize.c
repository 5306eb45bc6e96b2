// libpmix 5 under PRRTE 3, 2 ranks on a busy node: the server answers a finalize before it notes it, and can
// take the end of that connection for a death. Later fences then go on without the rank, although it has
// started again. Prints "passed alone" in some runs.
#include <pmix.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

int main(void) {
  pmix_proc_t self;
  pmix_info_t info;
  pmix_pdata_t done = {.key = "done"};
  int one = 1;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  if (self.rank == 1) {
    for (int round = 0; round < 300; round++) {
      if (PMIx_Finalize(NULL, 0) != PMIX_SUCCESS || PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
    }
    PMIx_Info_load(&info, "done", &one, PMIX_INT);
    PMIx_Publish(&info, 1);
    sleep(3);
  } else {
    PMIx_Info_load(&info, PMIX_WAIT, &one, PMIX_INT);
    PMIx_Lookup(&done, 1, &info, 1);
  }
  time_t began = time(NULL);
  PMIx_Fence(NULL, 0, NULL, 0);
  if (self.rank == 0) puts(time(NULL) - began < 2 ? "passed alone" : "waited");
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

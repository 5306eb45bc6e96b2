// PRRTE 3.0.13 to 4.1, under prun in a DVM: the job is aborted with status 7, and prun exits with 0.
#include <pmix.h>
#include <unistd.h>

int main(void) {
  pmix_proc_t self;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  if (self.rank == 1) PMIx_Abort(7, "on purpose", NULL, 0);
  sleep(10);
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

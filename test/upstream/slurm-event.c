// Slurm 22.05, under `srun --mpi=pmix -n 1`: an event of the application's own gets the job step killed.
#include <pmix.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  pmix_proc_t self;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  PMIx_Notify_event(-5000, &self, PMIX_RANGE_NAMESPACE, NULL, 0, NULL, NULL);
  sleep(5);
  puts("survived");
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

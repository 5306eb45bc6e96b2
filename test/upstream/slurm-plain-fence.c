// srun --mpi=pmix -N 2 -n 2 ./slurm-plain-fence
// A fence that collects no data waits for no other node, so rank 0 prints first. Seen with 22.05. With
// SLURM_PMIX_FENCE=ring it waits.
#include <pmix.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  pmix_proc_t self;
  setbuf(stdout, NULL);
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  if (self.rank == 1) sleep(1), puts("rank 1 enters"), usleep(100000);
  PMIx_Fence(NULL, 0, NULL, 0);
  if (self.rank == 0) puts("rank 0 has left");
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

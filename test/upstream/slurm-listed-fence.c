// srun --mpi=pmix -N 2 -n 4 ./slurm-listed-fence
// A collecting fence that lists its ranks never ends when they are on several nodes. One over the wildcard
// does. Slurm's _pack_coll_info and _pack_coll_ring_info pack the first process once for each. Seen
// with 22.05. Without PMIX_COLLECT_DATA, and with libpmix 4.2.2, the listed fence ends but waits for no other
// node.
#include <pmix.h>
#include <stdio.h>

int main(void) {
  pmix_proc_t self, all[4];
  pmix_info_t collect;
  bool yes = true;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  PMIx_Info_load(&collect, PMIX_COLLECT_DATA, &yes, PMIX_BOOL);
  printf("wildcard: %s\n", PMIx_Error_string(PMIx_Fence(NULL, 0, &collect, 1)));
  fflush(stdout);
  for (int index = 0; index < 4; index++) PMIX_LOAD_PROCID(&all[index], self.nspace, index);
  printf("list: %s\n", PMIx_Error_string(PMIx_Fence(all, 4, &collect, 1)));
  return PMIx_Finalize(NULL, 0);
}

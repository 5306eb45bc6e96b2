// libpmix 4.2 with the ds21 store, as in `srun --mpi=pmix -n 2`: once a key has been put again with another
// size, later values of it are lost, and so can other keys be. Prints "round 2 reads long value".
#include <pmix.h>
#include <stdio.h>

int main(void) {
  const char* texts[] = {"a", "long value", "b", "c"};
  pmix_proc_t self, peer;
  pmix_info_t info[2];
  bool yes = true;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  PMIX_LOAD_PROCID(&peer, self.nspace, 1 - self.rank);
  PMIx_Info_load(&info[0], PMIX_COLLECT_DATA, &yes, PMIX_BOOL);
  PMIx_Info_load(&info[1], PMIX_GET_REFRESH_CACHE, &yes, PMIX_BOOL);
  for (int round = 0; round < 4; round++) {
    pmix_value_t mine = {.type = PMIX_STRING, .data.string = (char*)texts[round]}, *theirs;
    PMIx_Put(PMIX_GLOBAL, "key", &mine);
    PMIx_Commit();
    PMIx_Fence(NULL, 0, &info[0], 1);
    bool found = PMIx_Get(&peer, "key", &info[1], 1, &theirs) == PMIX_SUCCESS;
    if (self.rank == 0) printf("round %d reads %s\n", round, found ? theirs->data.string : "nothing");
    PMIx_Fence(NULL, 0, NULL, 0);
  }
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

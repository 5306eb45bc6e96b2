// libpmix 5 with its shared-memory store, 2 ranks on one node: a key that is put again keeps its first value
// for a peer that has read it, in spite of a collecting fence and PMIX_GET_REFRESH_CACHE.
#include <pmix.h>
#include <stdio.h>

int main(void) {
  pmix_proc_t self;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  pmix_proc_t peer = self;
  peer.rank = 1 - self.rank;
  bool yes = true;
  pmix_info_t collect = {0}, refresh = {0};
  PMIx_Info_load(&collect, PMIX_COLLECT_DATA, &yes, PMIX_BOOL);
  PMIx_Info_load(&refresh, PMIX_GET_REFRESH_CACHE, &yes, PMIX_BOOL);
  for (int round = 0; round < 2; round++) {
    pmix_value_t own = {.type = PMIX_INT, .data.integer = round}, *read;
    PMIx_Put(PMIX_GLOBAL, "round", &own);
    PMIx_Commit();
    PMIx_Fence(NULL, 0, &collect, 1);
    if (PMIx_Get(&peer, "round", &refresh, round, &read) != PMIX_SUCCESS) return 2;
    printf("round %d reads %d\n", round, read->data.integer);
    PMIx_Fence(NULL, 0, NULL, 0);
  }
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

// PRRTE 3, as in `prterun --host n1,n2 -n 2`: the data that a fence collects never reaches the other node, so
// each value has to be fetched from its owner. Prints "not collected".
#include <pmix.h>
#include <stdio.h>

int main(void) {
  pmix_proc_t self, peer;
  pmix_info_t collect, immediate;
  pmix_value_t mine = {.type = PMIX_STRING, .data.string = "value"}, *theirs;
  bool yes = true;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  PMIX_LOAD_PROCID(&peer, self.nspace, 1 - self.rank);
  PMIx_Info_load(&collect, PMIX_COLLECT_DATA, &yes, PMIX_BOOL);
  PMIx_Info_load(&immediate, PMIX_IMMEDIATE, &yes, PMIX_BOOL);
  PMIx_Put(PMIX_GLOBAL, "key", &mine);
  PMIx_Commit();
  PMIx_Fence(NULL, 0, &collect, 1);
  bool found = PMIx_Get(&peer, "key", &immediate, 1, &theirs) == PMIX_SUCCESS;
  if (self.rank == 0) puts(found ? "collected" : "not collected");
  PMIx_Fence(NULL, 0, NULL, 0);
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

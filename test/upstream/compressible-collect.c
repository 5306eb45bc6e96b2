// libpmix 7 with the shared-memory store, as in `prterun --host n1,n2 -n 2`: a fence that collects a large value
// which compresses well crashes the servers. Never prints "collected", unless PMIX_MCA_gds=hash.
#include <pmix.h>
#include <stdio.h>

static char zeros[4000000];

int main(void) {
  pmix_proc_t self;
  pmix_info_t collect;
  pmix_value_t mine = {.type = PMIX_BYTE_OBJECT, .data.bo = {zeros, sizeof zeros}};
  bool yes = true;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  PMIx_Info_load(&collect, PMIX_COLLECT_DATA, &yes, PMIX_BOOL);
  PMIx_Put(PMIX_GLOBAL, "key", &mine);
  PMIx_Commit();
  if (PMIx_Fence(NULL, 0, &collect, 1) == PMIX_SUCCESS && self.rank == 0) puts("collected");
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

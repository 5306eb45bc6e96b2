// libpmix 7 with the shared-memory store, as in `prterun --host n1,n2 -n 2`: when what fences collect grows,
// the store runs out and the servers abort. Stops after "collected 100000", unless PMIX_MCA_gds=hash.
#include <pmix.h>
#include <stdio.h>
#include <stdlib.h>

static char noise[2000000];

int main(void) {
  const size_t sizes[] = {1, 1, 100000, 300000, sizeof noise};
  pmix_proc_t self;
  pmix_info_t collect;
  bool yes = true;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  for (size_t at = 0; at < sizeof noise; at++) noise[at] = (char)rand();
  PMIx_Info_load(&collect, PMIX_COLLECT_DATA, &yes, PMIX_BOOL);
  for (int round = 0; round < 5; round++) {
    pmix_value_t mine = {.type = PMIX_BYTE_OBJECT, .data.bo = {noise, self.rank == 0 ? sizes[round] : 1}};
    PMIx_Put(PMIX_GLOBAL, round % 2 ? "odd" : "even", &mine);
    PMIx_Commit();
    if (PMIx_Fence(NULL, 0, &collect, 1) != PMIX_SUCCESS) return 1;
    if (self.rank == 0) printf("collected %zu\n", sizes[round]);
    fflush(stdout);
  }
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

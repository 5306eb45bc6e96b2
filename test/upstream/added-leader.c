// PRRTE 5, 2 ranks: both lead a bootstrap, and rank 0 also adds rank 1. PRRTE waits for rank 1 to call a
// second time, as an added member, so both get PMIX_ERR_TIMEOUT instead of a group of two.
#include <pmix.h>
#include <stdio.h>

int main(void) {
  pmix_proc_t self;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  pmix_proc_t other = self;
  other.rank = 1;
  pmix_data_array_t added = {.type = PMIX_PROC, .size = 1, .array = &other};
  size_t leaders = 2, count = 0;
  int seconds = 3;
  pmix_info_t info[3] = {0}, *results = NULL;
  PMIx_Info_load(&info[0], "pmix.grp.btstrp", &leaders, PMIX_SIZE);
  PMIx_Info_load(&info[1], PMIX_TIMEOUT, &seconds, PMIX_INT);
  PMIx_Info_load(&info[2], "pmix.grp.add", &added, PMIX_DATA_ARRAY);
  puts(PMIx_Error_string(PMIx_Group_construct("group", &self, 1, info, self.rank ? 2 : 3, &results, &count)));
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

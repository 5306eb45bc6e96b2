// libpmix 7, as in `prterun --host n1,n2 -n 2`: once a fence has collected a key, its owner no longer reads
// what it puts. Prints "old".
#include <pmix.h>
#include <stdio.h>

int main(void) {
  pmix_proc_t self;
  pmix_info_t collect;
  pmix_value_t value = {.type = PMIX_STRING, .data.string = "old"}, *read;
  bool yes = true;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  PMIx_Info_load(&collect, PMIX_COLLECT_DATA, &yes, PMIX_BOOL);
  PMIx_Put(PMIX_GLOBAL, "key", &value);
  PMIx_Commit();
  PMIx_Fence(NULL, 0, &collect, 1);
  value.data.string = "new";
  PMIx_Put(PMIX_GLOBAL, "key", &value);
  if (PMIx_Get(&self, "key", NULL, 0, &read) != PMIX_SUCCESS) return 1;
  if (self.rank == 0) puts(read->data.string);
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

// PRRTE 3 and 5, as in `prterun -n 1 --pset both THIS : -n 1 --pset both THIS`: the membership of a set is
// that of the first application with its name. Prints "1 of 2".
#include <pmix.h>
#include <stdio.h>

int main(void) {
  pmix_proc_t self;
  pmix_info_t name, *results;
  size_t count;
  char* keys[] = {PMIX_QUERY_PSET_MEMBERSHIP, NULL};
  pmix_query_t query = {.keys = keys, .qualifiers = &name, .nqual = 1};
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  PMIx_Info_load(&name, PMIX_PSET_NAME, "both", PMIX_STRING);
  if (PMIx_Query_info(&query, 1, &results, &count) != PMIX_SUCCESS) return 1;
  if (self.rank == 0) printf("%zu of 2\n", results[0].value.data.darray->size);
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

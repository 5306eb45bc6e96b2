// libpmix 5 and 6 with the shared-memory store, as in `prterun -n 1`: a get of a node's attribute for a
// process of another job crashes, since libpmix reads a number as the node's name.
#include <pmix.h>
#include <stdio.h>

int main(void) {
  pmix_proc_t self, child = {.rank = PMIX_RANK_WILDCARD};
  pmix_value_t* value;
  char* words[] = {"sleep", "2", NULL};
  pmix_app_t app = {.cmd = "sleep", .argv = words, .maxprocs = 1};
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  if (PMIx_Spawn(NULL, 0, &app, 1, child.nspace) != PMIX_SUCCESS) return 1;
  PMIx_Get(&child, PMIX_JOB_SIZE, NULL, 0, &value);
  child.rank = 0;
  puts(PMIx_Error_string(PMIx_Get(&child, PMIX_LOCAL_SIZE, NULL, 0, &value)));
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

// A bootstrap whose added members bring nothing that names them. Ranks 0 and 1 lead, and both add the whole
// job.
#include <pmix.h>
#include <stdio.h>
#include <string.h>

int main(void) {
  pmix_proc_t self;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  pmix_proc_t job = self;
  job.rank = PMIX_RANK_WILDCARD;
  pmix_data_array_t added = {.type = PMIX_PROC, .size = 1, .array = &job};
  pmix_info_t lead[] = {
      {.key = "pmix.grp.btstrp", .value = {.type = PMIX_SIZE, .data.size = 2}},
      {.key = PMIX_GROUP_ADD_MEMBERS, .value = {.type = PMIX_DATA_ARRAY, .data.darray = &added}},
      // libpmix 4 asks the host only for a group that needs a context id.
      {.key = PMIX_GROUP_ASSIGN_CONTEXT_ID, .value = {.type = PMIX_BOOL, .data.flag = true}},
  };
  pmix_info_t* results = NULL;
  size_t count = 0, members = 0;
  char id[PMIX_MAX_NSLEN + 1] = "bare";
  pmix_status_t status = self.rank < 2 ? PMIx_Group_construct(id, &self, 1, lead, 3, &results, &count)
                                       : PMIx_Group_construct(id, NULL, 0, NULL, 0, &results, &count);
  for (size_t at = 0; at < count; at++) {
    if (strcmp(results[at].key, PMIX_GROUP_MEMBERSHIP) == 0) members = results[at].value.data.darray->size;
  }
  printf("%s, %zu members\n",
         status == PMIX_SUCCESS             ? "formed"
         : status == PMIX_ERR_NOT_SUPPORTED ? "unsupported"
                                            : "failed",
         members);
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

// The example's ice job in C: rank 0 leads and adds its peers to the group "coupled".
// Each rank prints the context id and all local CIDs, in group order.
#include <pmix.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call)                                                  \
  do {                                                               \
    pmix_status_t status = (call);                                   \
    if (status != PMIX_SUCCESS) {                                    \
      fprintf(stderr, "%s: %s\n", #call, PMIx_Error_string(status)); \
      exit(1);                                                       \
    }                                                                \
  } while (0)

static const pmix_value_t* find(const pmix_info_t* info, size_t count, const char* key) {
  for (size_t index = 0; index < count; index++) {
    if (PMIX_CHECK_KEY(&info[index], key)) return &info[index].value;
  }
  fprintf(stderr, "no %s in the results\n", key);
  exit(1);
}

int main(void) {
  pmix_proc_t self;
  CHECK(PMIx_Init(&self, NULL, 0));
  pmix_proc_t peers[2] = {self, self};
  peers[0].rank = 1;
  peers[1].rank = 2;

  bool yes = true, leads = self.rank == 0;
  size_t leaders = 2, cid = 200 + self.rank, count = 0;
  pmix_info_t own = {0}, info[4] = {0}, *results = NULL;
  PMIx_Info_load(&own, "pmix.grp.lclid", &cid, PMIX_SIZE);
  pmix_data_array_t wrapped = {.type = PMIX_INFO, .size = 1, .array = &own};
  pmix_data_array_t added = {.type = PMIX_PROC, .size = 2, .array = peers};
  PMIx_Info_load(&info[0], "pmix.grp.info", &wrapped, PMIX_DATA_ARRAY);
  PMIx_Info_load(&info[1], PMIX_GROUP_ASSIGN_CONTEXT_ID, &yes, PMIX_BOOL);
  PMIx_Info_load(&info[2], "pmix.grp.btstrp", &leaders, PMIX_SIZE);
  PMIx_Info_load(&info[3], "pmix.grp.add", &added, PMIX_DATA_ARRAY);
  CHECK(PMIx_Group_construct("coupled", leads ? &self : NULL, leads, info, leads ? 4 : 2, &results, &count));

  size_t context = find(results, count, PMIX_GROUP_CONTEXT_ID)->data.size;
  const pmix_data_array_t* members = find(results, count, PMIX_GROUP_MEMBERSHIP)->data.darray;
  pmix_info_t qualifier = {0};
  PMIx_Info_load(&qualifier, PMIX_GROUP_CONTEXT_ID, &context, PMIX_SIZE);
  qualifier.flags |= PMIX_INFO_QUALIFIER;
  printf("C %u: context id %zu, local CIDs", self.rank, context);
  for (size_t index = 0; index < members->size; index++) {
    pmix_value_t* value;
    CHECK(PMIx_Get((pmix_proc_t*)members->array + index, "pmix.grp.lclid", &qualifier, 1, &value));
    printf(" %zu", value->data.size);
  }
  puts("");
  CHECK(PMIx_Group_destruct("coupled", NULL, 0));
  CHECK(PMIx_Finalize(NULL, 0));
  return 0;
}

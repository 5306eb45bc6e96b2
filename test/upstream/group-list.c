// libpmix 5 and 6, as one rank under a launcher with groups: a get searches the list of groups while
// libpmix's thread removes one from it. Usually crashes within seconds.
#include <pmix.h>
#include <stdatomic.h>
#include <stdio.h>

static atomic_int open_groups, open_gets;

static void on_destructed(pmix_status_t status, void* unused) { (void)status, (void)unused, open_groups--; }

static void on_value(pmix_status_t status, pmix_value_t* value, void* unused) {
  (void)unused, open_gets--;
  if (status == PMIX_SUCCESS) PMIX_VALUE_RELEASE(value);
}

int main(void) {
  pmix_proc_t self;
  char ids[50][16];
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  for (int round = 0; round < 200; round++) {
    for (; open_groups < 50; open_groups++) {
      pmix_info_t* results;
      size_t count;
      snprintf(ids[open_groups], sizeof *ids, "group %d", open_groups);
      if (PMIx_Group_construct(ids[open_groups], &self, 1, NULL, 0, &results, &count) != PMIX_SUCCESS)
        return 2;
    }
    for (int index = 0; index < 50; index++) PMIx_Group_destruct_nb(ids[index], NULL, 0, on_destructed, NULL);
    while (open_groups > 0) {
      if (open_gets < 300) open_gets++, PMIx_Get_nb(&self, PMIX_LOCAL_RANK, NULL, 0, on_value, NULL);
    }
  }
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

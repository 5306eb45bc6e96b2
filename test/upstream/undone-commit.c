// libpmix 4 to 7, one rank on each of two nodes, under Slurm or PRRTE 5: the end of a fence that collects
// data undoes what was committed during it, also on the owner's node. Prints "old".
#include <pmix.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static atomic_bool has_ended;

static void on_end(pmix_status_t status, void* unused) { (void)status, (void)unused, has_ended = true; }

static void commit(char* text) {
  pmix_value_t value = {.type = PMIX_STRING, .data.string = text};
  PMIx_Put(PMIX_GLOBAL, "key", &value);
  PMIx_Commit();
}

int main(void) {
  pmix_proc_t self;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  pmix_info_t collect = {.key = PMIX_COLLECT_DATA, .value = {.type = PMIX_BOOL, .data.flag = true}};
  commit("old");
  if (self.rank == 1) sleep(2);
  PMIx_Fence_nb(NULL, 0, &collect, 1, on_end, NULL);
  sleep(1);
  if (self.rank == 0) commit("new");
  while (!has_ended) usleep(1000);
  pmix_info_t from_owner[] = {
      {.key = PMIX_GET_REFRESH_CACHE, .value = {.type = PMIX_BOOL, .data.flag = true}},
      {.key = PMIX_DATA_SCOPE, .value = {.type = PMIX_SCOPE, .data.scope = PMIX_REMOTE}}};
  pmix_proc_t owner = self;
  owner.rank = 0;
  pmix_value_t* read;
  if (self.rank == 1 && PMIx_Get(&owner, "key", from_owner, 2, &read) == PMIX_SUCCESS)
    puts(read->data.string);
  PMIx_Fence(NULL, 0, &collect, 1);
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

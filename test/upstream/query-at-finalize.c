// libpmix 4 and 5, under any launcher: finalize holds a lock while it waits for libpmix's thread, which needs
// that lock for a query. Never prints "finalized".
#include <pmix.h>
#include <stdio.h>

static void on_answer(pmix_status_t status, pmix_info_t* info, size_t count, void* unused,
                      pmix_release_cbfunc_t release, void* release_data) {
  (void)status, (void)info, (void)count, (void)unused;
  if (release) release(release_data);
}

int main(void) {
  pmix_proc_t self;
  char* keys[] = {PMIX_QUERY_PSET_NAMES, NULL};
  pmix_query_t query = {.keys = keys};
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  for (int count = 0; count < 100; count++) PMIx_Query_info_nb(&query, 1, on_answer, NULL);
  PMIx_Finalize(NULL, 0);
  return puts("finalized") < 0;
}

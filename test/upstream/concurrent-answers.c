// libpmix 5 under PRRTE 3, as in `prterun -n 1`: the host's thread queues the answer to a query or lookup
// while libpmix's own is sending an earlier one. Sooner or later one is lost, or the server hangs or crashes.
#include <pmix.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static atomic_int answers;

static void on_answer(pmix_status_t status, pmix_info_t* info, size_t count, void* unused,
                      pmix_release_cbfunc_t release, void* release_data) {
  (void)status, (void)info, (void)count, (void)unused;
  if (release) release(release_data);
  answers++;
}

int main(void) {
  pmix_proc_t self;
  pmix_info_t fresh;
  bool yes = true;
  char* keys[] = {PMIX_QUERY_NAMESPACES, NULL};
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  PMIx_Info_load(&fresh, PMIX_QUERY_REFRESH_CACHE, &yes, PMIX_BOOL);
  pmix_query_t query = {.keys = keys, .qualifiers = &fresh, .nqual = 1};
  for (int asked = 0; asked < 200000;) {
    do PMIx_Query_info_nb(&query, 1, on_answer, NULL);
    while (++asked % 50 != 0);
    for (int waited = 0; answers < asked; waited++) {
      if (waited == 3000) return printf("%d of %d queries were answered\n", answers, asked), 1;
      usleep(1000);
    }
  }
  puts("all were answered");
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

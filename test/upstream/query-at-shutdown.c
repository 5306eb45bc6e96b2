// A server of libpmix 4 or 5 holds a lock in finalize while it waits for its own thread, which needs that
// lock for a tool's query. With this tool attached, PRRTE 3's prterun hangs in some runs:
//
//   prterun -n 1 sleep 2 & sleep 1; ./query-at-shutdown $! prterun-$(hostname)-$!@0; wait
#include <pmix_tool.h>
#include <stdlib.h>
#include <unistd.h>

static void on_answer(pmix_status_t status, pmix_info_t* info, size_t count, void* unused,
                      pmix_release_cbfunc_t release, void* release_data) {
  (void)status, (void)info, (void)count, (void)unused;
  if (release) release(release_data);
}

int main(int argc, char** argv) {
  pmix_proc_t self;
  pmix_info_t info[3], fresh;
  bool yes = true;
  char* keys[] = {PMIX_QUERY_NAMESPACES, NULL};
  pmix_rank_t rank = 1000;
  if (argc != 3) return 2;
  pid_t server = atoi(argv[1]);
  PMIx_Info_load(&info[0], PMIX_SERVER_PIDINFO, &server, PMIX_PID);
  // prterun does not wait for a tool in its own namespace.
  PMIx_Info_load(&info[1], PMIX_TOOL_NSPACE, argv[2], PMIX_STRING);
  PMIx_Info_load(&info[2], PMIX_TOOL_RANK, &rank, PMIX_PROC_RANK);
  if (PMIx_tool_init(&self, info, 3) != PMIX_SUCCESS) return 1;
  PMIx_Info_load(&fresh, PMIX_QUERY_REFRESH_CACHE, &yes, PMIX_BOOL);
  for (int count = 0; count < 10000; count++) {
    pmix_query_t query = {.keys = keys, .qualifiers = &fresh, .nqual = 1};
    PMIx_Query_info_nb(&query, 1, on_answer, NULL);
    usleep(200);
  }
  return 0;
}

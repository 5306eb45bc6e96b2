// As in `PMIX_MCA_gds=hash prterun -n 1 ./query-subject`: libpmix answers a query from the caller's store if
// it can. On 4.2.5 to 5.0.6 that has every earlier answer, so the caller's job of one gets the table of its
// child of two. With the argument `rank`, on 4 to 6, a query with a rank but no job writes through a pointer
// that was never set.
#include <pmix.h>
#include <semaphore.h>
#include <stdio.h>

static sem_t answered;

static void print_rows(pmix_status_t status, pmix_info_t* results, size_t count, void* title,
                       pmix_release_cbfunc_t release, void* data) {
  if (status == PMIX_SUCCESS && count > 0)
    fprintf(stderr, "%s: %zu rows\n", (char*)title, results[0].value.data.darray->size);
  if (release) release(data);
  sem_post(&answered);
}

static void count_rows(char* title, const char* name, const void* value, pmix_data_type_t type) {
  char* keys[] = {PMIX_QUERY_PROC_TABLE, NULL};
  pmix_info_t qualifiers[2] = {0};
  pmix_query_t query = {keys, qualifiers, 2};
  PMIx_Info_load(&qualifiers[0], name, value, type);
  PMIx_Info_load(&qualifiers[1], PMIX_QUERY_REFRESH_CACHE, NULL, PMIX_BOOL);
  if (PMIx_Query_info_nb(&query, 1, print_rows, title) == PMIX_SUCCESS) sem_wait(&answered);
}

int main(int argc, char** argv) {
  char* arguments[] = {"sleep", "1", NULL};
  pmix_app_t app = {.cmd = "sleep", .argv = arguments, .maxprocs = 2};
  pmix_info_t placement = {0};
  pmix_nspace_t child;
  pmix_proc_t self;
  PMIx_Info_load(&placement, PMIX_MAPBY, ":oversubscribe", PMIX_STRING);
  sem_init(&answered, 0, 0);
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  if (argc > 1 && argv[1][0] == 'r') count_rows("a rank alone", PMIX_RANK, &self.rank, PMIX_PROC_RANK);
  if (PMIx_Spawn(&placement, 1, &app, 1, child) != PMIX_SUCCESS) return 1;
  count_rows("the child", PMIX_NSPACE, child, PMIX_STRING);
  count_rows("the own job", PMIX_NSPACE, self.nspace, PMIX_STRING);
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

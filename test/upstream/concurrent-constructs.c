// PRRTE 3, 2 ranks: 16 constructs with different ids over the same members. Fewer than 16 complete.
#include <pmix.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static atomic_int completed;

static void done(pmix_status_t status, pmix_info_t* info, size_t count, void* data,
                 pmix_release_cbfunc_t release, void* release_data) {
  (void)info, (void)count, (void)data;
  if (status == PMIX_SUCCESS) completed++;
  if (release) release(release_data);
}

int main(void) {
  pmix_proc_t self;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  pmix_proc_t members[2] = {self, self};
  members[0].rank = 0;
  members[1].rank = 1;
  bool yes = true;
  pmix_info_t info = {0};
  PMIx_Info_load(&info, PMIX_GROUP_ASSIGN_CONTEXT_ID, &yes, PMIX_BOOL);
  for (char id[] = "a"; id[0] < 'a' + 16; id[0]++)
    PMIx_Group_construct_nb(id, members, 2, &info, 1, done, NULL);
  sleep(3);
  printf("%d of 16 completed\n", completed);
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

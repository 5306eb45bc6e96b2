// A rank in C that takes one step for each letter of its argument, and then finalizes:
// f fences, c connects its job, p puts and commits the number of the step, g forms a group and prints rank
// 0's local CID, s sleeps, and k dies.
#include <pmix.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static pmix_proc_t self;

static pmix_status_t form_group(size_t cid) {
  pmix_proc_t members[2] = {self, self};
  members[0].rank = 0;
  bool yes = true;
  size_t count = 0;
  pmix_info_t own = {0}, info[2] = {0}, qualifier = {0}, *results = NULL;
  PMIx_Info_load(&own, "pmix.grp.lclid", &cid, PMIX_SIZE);
  pmix_data_array_t wrapped = {.type = PMIX_INFO, .size = 1, .array = &own};
  PMIx_Info_load(&info[0], "pmix.grp.info", &wrapped, PMIX_DATA_ARRAY);
  PMIx_Info_load(&info[1], PMIX_GROUP_ASSIGN_CONTEXT_ID, &yes, PMIX_BOOL);
  pmix_status_t status = PMIx_Group_construct("mixed", members, 2, info, 2, &results, &count);
  if (status != PMIX_SUCCESS) return status;
  for (size_t index = 0; index < count; index++) {
    if (PMIX_CHECK_KEY(&results[index], PMIX_GROUP_CONTEXT_ID)) qualifier = results[index];
  }
  qualifier.flags = PMIX_INFO_QUALIFIER;
  pmix_value_t* theirs;
  status = PMIx_Get(&members[0], "pmix.grp.lclid", &qualifier, 1, &theirs);
  // libpmix 5 gives the value only to the next get, which has to be a plain one.
  if (status != PMIX_SUCCESS) status = PMIx_Get(&members[0], "pmix.grp.lclid", NULL, 0, &theirs);
  if (status == PMIX_SUCCESS) printf("%zu\n", theirs->data.size);
  return PMIx_Group_destruct("mixed", NULL, 0);
}

int main(int argc, char** argv) {
  pmix_status_t status = argc > 1 ? PMIx_Init(&self, NULL, 0) : PMIX_ERROR;
  pmix_proc_t job = self;
  job.rank = PMIX_RANK_WILDCARD;
  for (int step = 0; status == PMIX_SUCCESS && argv[1][step]; step++) {
    pmix_value_t number = {.type = PMIX_INT, .data.integer = step};
    char letter = argv[1][step];
    if (letter == 'f') status = PMIx_Fence(NULL, 0, NULL, 0);
    if (letter == 'c') status = PMIx_Connect(&job, 1, NULL, 0);
    if (letter == 'p') status = PMIx_Put(PMIX_GLOBAL, "step", &number) || PMIx_Commit();
    if (letter == 'g') status = form_group(1000 + step);
    if (letter == 's') usleep(500000);
    if (letter == 'k') raise(SIGKILL);
  }
  return status != PMIX_SUCCESS || PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

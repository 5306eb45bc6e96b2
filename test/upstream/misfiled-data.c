// PRRTE 3 with libpmix 5, on two nodes: prterun --host n1,n2 -n 1 ./misfiled-data
// The parent spawns a child on the other node, and both construct a group. A node that has no process of one
// job stores that job's collected values under its own job's ranks, so the other member's value is wrong or
// missing.
#include <pmix.h>
#include <stdio.h>

int main(int argc, char** argv) {
  pmix_proc_t self, both[2];
  pmix_info_t context, cached, *results;
  pmix_value_t name, *found;
  size_t count;
  bool yes = true;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  both[0] = both[1] = self;
  if (argc > 1) {
    PMIX_LOAD_NSPACE(both[1].nspace, argv[1]);
  } else {
    char* args[] = {argv[0], self.nspace, NULL};
    pmix_app_t app = {.cmd = argv[0], .argv = args, .maxprocs = 1};
    if (PMIx_Spawn(NULL, 0, &app, 1, both[1].nspace) != PMIX_SUCCESS) return 1;
  }
  PMIx_Value_load(&name, self.nspace, PMIX_STRING);
  PMIx_Put(PMIX_GLOBAL, "name", &name);
  PMIx_Commit();
  PMIx_Info_load(&context, PMIX_GROUP_ASSIGN_CONTEXT_ID, &yes, PMIX_BOOL);
  if (PMIx_Group_construct("both", both, 2, &context, 1, &results, &count) != PMIX_SUCCESS) return 1;
  PMIx_Info_load(&cached, PMIX_IMMEDIATE, &yes, PMIX_BOOL);
  for (int fetches = 0; fetches < 2; fetches++) {
    pmix_status_t status = PMIx_Get(&both[1], "name", &cached, 1 - fetches, &found);
    printf("%s is %s\n", both[1].nspace,
           status == PMIX_SUCCESS ? found->data.string : PMIx_Error_string(status));
  }
  PMIx_Fence(both, 2, NULL, 0);
  return PMIx_Finalize(NULL, 0);
}

// Defines the process set "from C", of rank 1 of its job, as a program without this package would.
#include <pmix.h>

int main(void) {
  pmix_proc_t member;
  pmix_info_t name, *results = NULL;
  size_t count = 0;
  if (PMIx_Init(&member, NULL, 0) != PMIX_SUCCESS) return 1;
  member.rank = 1;
  // PMIX_JOB_CTRL_DEFINE_PSET, which the headers of libpmix 4 lack.
  PMIx_Info_load(&name, "pmix.jctrl.defpset", "from C", PMIX_STRING);
  pmix_status_t status = PMIx_Job_control(&member, 1, &name, 1, &results, &count);
  if (status != PMIX_SUCCESS && status != PMIX_OPERATION_SUCCEEDED) return 2;
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

// A signal for rank 0 of one job reaches all of its ranks under PRRTE 5, and every job under PRRTE 3.
//
//   prte --report-uri uri &
//   prun --dvm-uri file:uri -n 2 sleep 60 & prun --dvm-uri file:uri -n 1 sleep 60 &
//   ./tool-signal file:uri NAMESPACE
#include <pmix_tool.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char** argv) {
  pmix_proc_t self, target = {.rank = 0};
  pmix_info_t uri, directive, *results = NULL;
  size_t count = 0;
  int number = SIGSTOP;
  if (argc != 3) return 2;
  strncpy(target.nspace, argv[2], PMIX_MAX_NSLEN);
  PMIx_Info_load(&uri, PMIX_SERVER_URI, argv[1], PMIX_STRING);
  PMIx_Info_load(&directive, PMIX_JOB_CTRL_SIGNAL, &number, PMIX_INT);
  if (PMIx_tool_init(&self, &uri, 1) != PMIX_SUCCESS) return 1;
  printf("signal: %s\n", PMIx_Error_string(PMIx_Job_control(&target, 1, &directive, 1, &results, &count)));
  return PMIx_tool_finalize();
}

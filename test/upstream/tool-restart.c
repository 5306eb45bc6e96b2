// A tool that names its server by URI and starts again after finalizing frees that URI twice on libpmix 5.
//
//   prte --report-uri uri &
//   ./tool-restart file:uri
#include <pmix_tool.h>
#include <stdio.h>

int main(int argc, char** argv) {
  pmix_proc_t self;
  pmix_info_t uri;
  if (argc != 2) return 2;
  PMIx_Info_load(&uri, PMIX_SERVER_URI, argv[1], PMIX_STRING);
  for (int round = 0; round < 5; round++) {
    fprintf(stderr, "round %d: %s\n", round, PMIx_Error_string(PMIx_tool_init(&self, &uri, 1)));
    PMIx_tool_finalize();
  }
  return 0;
}

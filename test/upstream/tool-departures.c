// Two tools attach and leave within a second. libpmix merges the two lost connections into one event, PRRTE 3
// notices only the first tool, and prterun never ends.
//
//   prterun --report-uri uri -n 1 sleep 5 &
//   ./tool-departures file:uri; ./tool-departures file:uri
#include <pmix_tool.h>
#include <stdio.h>

int main(int argc, char** argv) {
  pmix_proc_t self;
  pmix_info_t uri;
  if (argc != 2) return 2;
  PMIx_Info_load(&uri, PMIX_SERVER_URI, argv[1], PMIX_STRING);
  printf("init: %s\n", PMIx_Error_string(PMIx_tool_init(&self, &uri, 1)));
  return PMIx_tool_finalize();
}

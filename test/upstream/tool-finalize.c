// libpmix 4 to 6. Usage: valgrind tool-finalize PID, with the pid of a server that takes tools.
// Valgrind reports that PMIx_tool_finalize uses memory that it has freed.
#include <pmix_tool.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  bool yes = true;
  pid_t pid = atoi(argv[1]);
  pmix_rank_t rank = 0;
  pmix_info_t start[3] = {0}, attach[2] = {0};
  PMIx_Info_load(&start[0], PMIX_TOOL_DO_NOT_CONNECT, &yes, PMIX_BOOL);
  PMIx_Info_load(&start[1], PMIX_TOOL_NSPACE, "tool", PMIX_STRING);
  PMIx_Info_load(&start[2], PMIX_TOOL_RANK, &rank, PMIX_PROC_RANK);
  PMIx_Info_load(&attach[0], PMIX_SERVER_PIDINFO, &pid, PMIX_PID);
  PMIx_Info_load(&attach[1], PMIX_PRIMARY_SERVER, &yes, PMIX_BOOL);
  pmix_proc_t self, server;
  if (PMIx_tool_init(&self, start, 3) != PMIX_SUCCESS) return 1;
  if (PMIx_tool_attach_to_server(NULL, &server, attach, 2) != PMIX_SUCCESS) return 1;
  return PMIx_tool_finalize() != PMIX_SUCCESS;
}

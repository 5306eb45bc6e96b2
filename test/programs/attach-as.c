// Arguments: UID URI. Becomes that user, attaches to the server as a tool, and prints whether that worked.
#include <pmix_tool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char** argv) {
  if (argc != 3 || setgid(atoi(argv[1])) != 0 || setuid(atoi(argv[1])) != 0) return 1;
  pmix_info_t uri = {.key = PMIX_SERVER_URI, .value = {.type = PMIX_STRING, .data.string = argv[2]}};
  pmix_proc_t self;
  pmix_status_t status = PMIx_tool_init(&self, &uri, 1);
  puts(status == PMIX_SUCCESS ? "attached" : "refused");
  return status == PMIX_SUCCESS && PMIx_tool_finalize() != PMIX_SUCCESS;
}

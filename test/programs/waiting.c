// A rank that makes the file PREFIX.RANK, for the prefix in its argument, and then waits for ever.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static __attribute__((noinline)) int wait_for_peer(const char* flag) {
  close(creat(flag, 0600));
  while (pause() < 0) {
  }
  return 0;
}

int main(int argc, char** argv) {
  char flag[4096];
  snprintf(flag, sizeof flag, "%s.%s", argv[argc - 1], getenv("PMIX_RANK"));
  return wait_for_peer(flag);
}

// Preloaded, this has the forks of a process go wrong. Each takes the first letter off TEST_FORKS.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

pid_t fork(void) {
  char *plan = getenv("TEST_FORKS"), fault = plan ? *plan : 0;
  if (fault) memmove(plan, plan + 1, strlen(plan));
  if (fault == 'f') return errno = EAGAIN, -1;  // fails
  if (fault == 'd') sleep(3);                   // is delayed
  if (fault == 'r') signal(SIGCHLD, SIG_IGN);   // is reaped by the kernel
  pid_t child = ((pid_t(*)(void))dlsym(RTLD_NEXT, "fork"))();
  if (child != 0) return child;
  if (fault == 'k') raise(SIGKILL);                                     // is killed
  if (fault == 'l') sleep(30);                                          // meets a lock
  for (int step = 0; fault == 's' && step < 60; step++) usleep(50000);  // is slow
  while (fault == 'b' && clock() < 3 * CLOCKS_PER_SEC) continue;        // is busy
  return 0;
}

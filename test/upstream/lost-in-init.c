// PRRTE 3, as in `prterun -n 2`: the job fails and is deregistered while rank 0's connection is being set up.
// libpmix 5 reports an error in ptl_base_connection_hdlr.c, and prterun then crashes or hangs.
#include <pmix.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

int main(void) {
  pmix_proc_t self;
  if (atoi(getenv("PMIX_RANK")) == 1) return usleep(200000), 1;
  // PRRTE sends SIGCONT shortly before it kills a rank.
  sigset_t warning;
  int number;
  sigemptyset(&warning);
  sigaddset(&warning, SIGCONT);
  sigprocmask(SIG_BLOCK, &warning, NULL);
  sigwait(&warning, &number);
  PMIx_Init(&self, NULL, 0);
  return pause();
}

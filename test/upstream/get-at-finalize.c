// libpmix 7, as two ranks under any launcher: finalize destroys the condition on which a blocking get
// sleeps, and waits for that thread. Rank 0 never prints "finalized".
#include <pmix.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static void* wait_for_key(void* owner) {
  pmix_value_t* value;
  PMIx_Get(owner, "never", NULL, 0, &value);
  return NULL;
}

int main(void) {
  pmix_proc_t self;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  pmix_proc_t peer = self;
  peer.rank = 1;
  pthread_t waiter;
  if (self.rank == 0) pthread_create(&waiter, NULL, wait_for_key, &peer);
  usleep(self.rank == 0 ? 300000 : 3000000);
  PMIx_Finalize(NULL, 0);
  return printf("rank %u finalized\n", self.rank) < 0;
}

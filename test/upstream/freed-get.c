// libpmix 5.0.4 to 6, 2 ranks, with GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.perturb=165 to
// have freed memory overwritten, as another thread's malloc does at times: the gets that share a request are
// compared with the first after that has been freed. Prints "1 of 3 answered".
#include <pmix.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static atomic_int answered;

static void on_value(pmix_status_t status, pmix_value_t* value, void* unused) {
  (void)status, (void)value, (void)unused, answered++;
}

int main(void) {
  pmix_proc_t self;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  pmix_proc_t peer = self;
  peer.rank = !self.rank;
  if (self.rank == 0)
    for (int count = 0; count < 3; count++) PMIx_Get_nb(&peer, "late", NULL, 0, on_value, NULL);
  sleep(1);
  pmix_value_t value = {.type = PMIX_INT, .data.integer = 7};
  PMIx_Put(PMIX_GLOBAL, "late", &value);
  PMIx_Commit();
  sleep(2);
  if (self.rank == 0) printf("%d of 3 answered\n", answered);
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

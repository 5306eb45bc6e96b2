// libpmix 4 to 6, 2 ranks: a get for a rank joins the request for its job's wildcard, whose answer does not
// serve it. Prints "1 of 2 answered".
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
  pmix_proc_t job = self, peer = self;
  job.rank = PMIX_RANK_WILDCARD;
  peer.rank = !self.rank;
  pmix_info_t at_once = {.key = PMIX_IMMEDIATE, .value = {.type = PMIX_BOOL, .data.flag = true}};
  PMIx_Get_nb(&job, PMIX_ALLOC_QUEUE, &at_once, 1, on_value, NULL);
  PMIx_Get_nb(&peer, "never", &at_once, 1, on_value, NULL);
  sleep(3);
  printf("%d of 2 answered\n", answered);
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

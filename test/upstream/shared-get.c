// libpmix 5.0.0 to 5.0.3, 2 ranks: a get that joins the request of another succeeds at once, with no value,
// and is freed while it is still on the list of those that wait. The rank then crashes or hangs.
#include <pmix.h>
#include <stdio.h>
#include <unistd.h>

static void print(pmix_status_t status, pmix_value_t* value, void* key) {
  fprintf(stderr, "%s: %s, %s\n", (char*)key, PMIx_Error_string(status), value ? "a value" : "no value");
}

int main(void) {
  pmix_proc_t self;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  pmix_proc_t peer = self;
  peer.rank = 1 - self.rank;
  pmix_value_t own = {.type = PMIX_INT, .data.integer = 7};
  PMIx_Put(PMIX_GLOBAL, "host", &own);
  PMIx_Put(PMIX_GLOBAL, "port", &own);
  PMIx_Commit();
  PMIx_Fence(NULL, 0, NULL, 0);
  PMIx_Get_nb(&peer, "host", NULL, 0, print, "host");
  PMIx_Get_nb(&peer, "port", NULL, 0, print, "port");
  sleep(1);
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

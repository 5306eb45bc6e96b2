// The work of wire-up.js in C.
#include <pmix.h>
#include <stdio.h>
#include <stdlib.h>

static void check(pmix_status_t status) {
  if (status == PMIX_SUCCESS) return;
  fprintf(stderr, "%s\n", PMIx_Error_string(status));
  exit(1);
}

int main(void) {
  pmix_proc_t self;
  check(PMIx_Init(&self, NULL, 0));
  pmix_proc_t job = self, peer = self;
  job.rank = PMIX_RANK_WILDCARD;
  pmix_value_t *size, *value;
  check(PMIx_Get(&job, PMIX_JOB_SIZE, NULL, 0, &size));

  char bytes[1024] = {0};
  pmix_value_t own = {.type = PMIX_BYTE_OBJECT, .data.bo = {bytes, sizeof bytes}};
  check(PMIx_Put(PMIX_GLOBAL, "address", &own));
  check(PMIx_Commit());
  pmix_info_t collect = {0};
  PMIx_Info_load(&collect, PMIX_COLLECT_DATA, &(bool){true}, PMIX_BOOL);
  check(PMIx_Fence(&job, 1, &collect, 1));
  for (peer.rank = 0; peer.rank < size->data.uint32; peer.rank++) {
    check(PMIx_Get(&peer, "address", NULL, 0, &value));
    PMIX_VALUE_RELEASE(value);
  }
  check(PMIx_Finalize(NULL, 0));
  return 0;
}

// Prints the version of libpmix and, under a launcher, this process's rank, job size and host.
#include <pmix.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(void) {
  if (!getenv("PMIX_NAMESPACE")) return puts(PMIx_Get_version()) < 0;

  pmix_proc_t self;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  pmix_proc_t job = self;
  job.rank = PMIX_RANK_WILDCARD;
  pmix_value_t* size;
  if (PMIx_Get(&job, PMIX_JOB_SIZE, NULL, 0, &size) != PMIX_SUCCESS) return 2;
  if (PMIx_Fence(&job, 1, NULL, 0) != PMIX_SUCCESS) return 3;

  char host[256];
  gethostname(host, sizeof host);
  printf("%u of %u on %s\n", self.rank, size->data.uint32, host);
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

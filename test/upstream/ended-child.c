// PRRTE 3.0.5, 1 rank under prun: the DVM frees a spawned job that has ended but leaves it among its parent's
// children, and crashes when the parent ends.
#include <pmix.h>
#include <unistd.h>

int main(void) {
  pmix_proc_t self;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  pmix_app_t child = {.cmd = "sleep", .argv = (char*[]){"sleep", "0.1", NULL}, .maxprocs = 1};
  pmix_nspace_t job;
  if (PMIx_Spawn(NULL, 0, &child, 1, job) != PMIX_SUCCESS) return 2;
  sleep(1);
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

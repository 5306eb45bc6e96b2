// libpmix 4 to 6, as in `env -u HOME unshare --map-user=54321 ./no-home`: init crashes for a uid with no
// passwd entry and no HOME, because pmix_home_directory follows getpwuid's null pointer. Ends with SIGSEGV.
#include <pmix.h>
#include <stdio.h>

int main(void) {
  pmix_proc_t self;
  PMIx_Init(&self, NULL, 0);
  puts("survived");
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

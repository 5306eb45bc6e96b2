// PRRTE 5, 2 ranks: both lead a bootstrap under an id that they have used before. Between their calls rank 1
// forms other groups, which push that use out of the 64 calls that PRRTE remembers. The second bootstrap
// never ends.
#include <pmix.h>
#include <stdio.h>
#include <unistd.h>

static pmix_proc_t self;

static void cycle(const char* id, size_t leaders) {
  size_t count = 0;
  pmix_info_t info = {0}, *results = NULL;
  PMIx_Info_load(&info, "pmix.grp.btstrp", &leaders, PMIX_SIZE);
  PMIx_Group_construct(id, &self, 1, &info, 1, &results, &count);
  PMIx_Group_destruct(id, NULL, 0);
}

int main(void) {
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  cycle("pair", 2);
  if (self.rank == 1) sleep(1);
  for (int other = 0; self.rank == 1 && other < 70; other++) {
    char id[16];
    snprintf(id, sizeof id, "other%d", other);
    cycle(id, 1);
  }
  cycle("pair", 2);
  puts("formed again");
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

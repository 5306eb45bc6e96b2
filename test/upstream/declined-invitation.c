// libpmix before 7, 2 ranks: PMIx_Group_invite never returns once the invited process has declined.
// The leader then ends by its alarm.
#include <pmix.h>
#include <unistd.h>

int main(void) {
  pmix_proc_t both[2];
  if (PMIx_Init(&both[0], NULL, 0) != PMIX_SUCCESS) return 1;
  both[1] = both[0];
  both[1].rank = 1 - both[0].rank;
  PMIx_Fence(NULL, 0, NULL, 0);
  pmix_info_t* results = NULL;
  size_t count = 0;
  if (both[0].rank == 0) {
    alarm(10);
    PMIx_Group_invite("crew", both, 2, NULL, 0, &results, &count);
  } else {
    sleep(1);
    PMIx_Group_join("crew", &both[1], PMIX_GROUP_DECLINE, NULL, 0, &results, &count);
  }
  PMIx_Fence(NULL, 0, NULL, 0);
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

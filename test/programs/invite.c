// A C member of an invited group. "lead" invites the whole job; "join" accepts the first invitation.
#include <pmix.h>
#include <semaphore.h>
#include <string.h>

static sem_t invited, formed;
static pmix_proc_t leader;

static void onEvent(size_t id, pmix_status_t code, const pmix_proc_t* source, pmix_info_t* info, size_t count,
                    pmix_info_t* results, size_t resultCount, pmix_event_notification_cbfunc_fn_t done,
                    void* data) {
  leader = *source;
  done(PMIX_EVENT_NO_ACTION_TAKEN, NULL, 0, NULL, NULL, data);
  sem_post(code == PMIX_GROUP_INVITED ? &invited : &formed);
}

int main(int argc, char** argv) {
  pmix_proc_t self;
  sem_init(&invited, 0, 0);
  sem_init(&formed, 0, 0);
  if (argc != 2 || PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  pmix_status_t codes[] = {PMIX_GROUP_INVITED, PMIX_GROUP_CONSTRUCT_COMPLETE};
  if (PMIx_Register_event_handler(codes, 2, NULL, 0, onEvent, NULL, NULL) < 0) return 2;
  if (PMIx_Fence(NULL, 0, NULL, 0) != PMIX_SUCCESS) return 3;

  pmix_info_t* results = NULL;
  size_t count = 0;
  if (strcmp(argv[1], "lead") == 0) {
    pmix_proc_t both[] = {self, self};
    both[1].rank = 1 - self.rank;
    if (PMIx_Group_invite("mixed", both, 2, NULL, 0, &results, &count) != PMIX_SUCCESS) return 4;
  } else {
    sem_wait(&invited);
    pmix_proc_t inviter = leader;
    if (PMIx_Group_join("mixed", &inviter, PMIX_GROUP_ACCEPT, NULL, 0, &results, &count) != PMIX_SUCCESS)
      return 5;
    sem_wait(&formed);
  }
  if (PMIx_Fence(NULL, 0, NULL, 0) != PMIX_SUCCESS) return 6;
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

// Usage, on two ranks: soak gets|events|groups COUNT
// Does what test/soak/memory.js does, and prints by how many bytes the heap grew after warming up.
#include <malloc.h>
#include <pmix.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call) check(call, #call)
enum { kEvent = -5000, kBatch = 500 };

static pmix_proc_t self, both[2];
static sem_t arrived;
static bool yes = true;

static void check(pmix_status_t status, const char* call) {
  if (status == PMIX_SUCCESS || status == PMIX_OPERATION_SUCCEEDED) return;
  fprintf(stderr, "%s: %s\n", call, PMIx_Error_string(status));
  exit(1);
}

static void freeInfo(pmix_info_t* info, size_t count) {
  for (size_t index = 0; index < count; index++) PMIx_Value_destruct(&info[index].value);
  free(info);
}

static void onEvent(size_t id, pmix_status_t status, const pmix_proc_t* source, pmix_info_t* info,
                    size_t count, pmix_info_t* results, size_t resultCount,
                    pmix_event_notification_cbfunc_fn_t done, void* data) {
  sem_post(&arrived);
  done(PMIX_EVENT_ACTION_COMPLETE, NULL, 0, NULL, NULL, data);
}

static void getValues(long count) {
  while (self.rank == 0 && count--) {
    pmix_value_t* value;
    CHECK(PMIx_Get(&both[1], "text", NULL, 0, &value));
    PMIx_Value_destruct(value);
    free(value);
  }
}

static void passEvents(long count) {
  pmix_info_t info = {0};
  PMIx_Info_load(&info, PMIX_EVENT_DO_NOT_CACHE, &yes, PMIX_BOOL);
  for (long sent = 1; sent <= count; sent++) {
    if (self.rank == 0) {
      CHECK(PMIx_Notify_event(kEvent, &self, PMIX_RANGE_NAMESPACE, &info, 1, NULL, NULL));
    } else {
      sem_wait(&arrived);
    }
    if (sent % kBatch == 0) CHECK(PMIx_Fence(both, 2, NULL, 0));
  }
}

static void cycleGroups(long count) {
  pmix_info_t info = {0};
  PMIx_Info_load(&info, PMIX_GROUP_ASSIGN_CONTEXT_ID, &yes, PMIX_BOOL);
  while (count--) {
    pmix_info_t* results = NULL;
    size_t resultCount = 0;
    CHECK(PMIx_Group_construct("cycle", both, 2, &info, 1, &results, &resultCount));
    freeInfo(results, resultCount);
    CHECK(PMIx_Group_destruct("cycle", NULL, 0));
  }
}

static long bytesInUse(void) {
  struct mallinfo2 heap = mallinfo2();
  return (long)(heap.uordblks + heap.hblkhd);
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  CHECK(PMIx_Init(&self, NULL, 0));
  for (int rank = 0; rank < 2; rank++) {
    both[rank] = self;
    both[rank].rank = rank;
  }
  sem_init(&arrived, 0, 0);
  pmix_status_t code = kEvent;
  if (self.rank == 1 && PMIx_Register_event_handler(&code, 1, NULL, 0, onEvent, NULL, NULL) < 0) return 1;
  pmix_value_t text = {.type = PMIX_STRING, .data.string = "an endpoint's address"};
  CHECK(PMIx_Put(PMIX_GLOBAL, "text", &text));
  CHECK(PMIx_Commit());
  CHECK(PMIx_Fence(both, 2, NULL, 0));

  void (*work)(long) = !strcmp(argv[1], "gets")     ? getValues
                       : !strcmp(argv[1], "events") ? passEvents
                                                    : cycleGroups;
  long count = atol(argv[2]);
  work(count / 5 > 2000 ? count / 5 : 2000);
  long before = bytesInUse();
  work(count);
  printf("%ld\n", bytesInUse() - before);
  CHECK(PMIx_Fence(both, 2, NULL, 0));
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

// PRRTE 5, as in `prterun --host n1:2,n2:1 -n 1` from another node, all busy, and without the setting
// PRTE_MCA_prte_num_worker_threads=0: n2's daemon is done with a rank that ends at once before its other
// thread reports the start, so the spawn has no answer while the job's other rank runs. Prints the number of
// that job.
#include <pmix.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static atomic_int answered, ended;

static void on_answer(pmix_status_t status, pmix_nspace_t child, void* data) {
  (void)child, (void)data;
  if (status != PMIX_SUCCESS) _exit(2);
  answered++;
}

static void on_end(size_t id, pmix_status_t code, const pmix_proc_t* source, pmix_info_t info[], size_t count,
                   pmix_info_t results[], size_t result_count, pmix_event_notification_cbfunc_fn_t finish,
                   void* data) {
  (void)id, (void)code, (void)source, (void)info, (void)count, (void)results, (void)result_count;
  ended++;
  finish(PMIX_EVENT_ACTION_COMPLETE, NULL, 0, NULL, NULL, data);
}

static bool reaches(atomic_int* counter, int goal) {
  for (int waited = 0; *counter < goal && waited < 500; waited++) usleep(10000);
  return *counter >= goal;
}

int main(void) {
  pmix_proc_t self;
  pmix_info_t info[2];
  pmix_status_t code = PMIX_EVENT_JOB_END;
  char gate[64];
  // The spawner and rank 0 fill n1, so rank 1 is alone on n2.
  char* words[] = {"sh", "-c", "while [ $PMIX_RANK = 0 ] && [ -d $0 ]; do sleep 0.01; done", gate, NULL};
  bool yes = true;
  snprintf(gate, sizeof gate, "/tmp/unanswered-spawn-%d", getpid());
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  PMIx_Register_event_handler(&code, 1, NULL, 0, on_end, NULL, NULL);
  PMIx_Info_load(&info[0], PMIX_BINDTO, "none", PMIX_STRING);
  PMIx_Info_load(&info[1], PMIX_NOTIFY_COMPLETION, &yes, PMIX_BOOL);
  for (int job = 1; job <= 300; job++) {
    pmix_app_t app = {.cmd = "sh", .argv = words, .maxprocs = 2};
    if (mkdir(gate, 0700) != 0 || PMIx_Spawn_nb(info, 2, &app, 1, on_answer, NULL) != PMIX_SUCCESS) return 1;
    bool in_time = reaches(&answered, job);
    rmdir(gate);
    if (!in_time) return printf("the spawn of job %d has no answer\n", job), 1;
    if (!reaches(&ended, job)) return printf("job %d has not ended\n", job), 1;
  }
  puts("all answered");
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

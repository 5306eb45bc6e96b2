// PRRTE 3, as in `prterun --host n1:2 -n 1` from another node, both busy, and without the setting
// PRTE_MCA_odls_base_max_threads=0: one thread of n1's daemon reaps a child before another has noted its pid,
// and its job never ends. Prints the number of that job.
#include <pmix.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static atomic_int ended;

static void on_end(size_t id, pmix_status_t code, const pmix_proc_t* source, pmix_info_t info[], size_t count,
                   pmix_info_t results[], size_t result_count, pmix_event_notification_cbfunc_fn_t finish,
                   void* data) {
  (void)id, (void)code, (void)source, (void)info, (void)count, (void)results, (void)result_count;
  ended++;
  finish(PMIX_EVENT_ACTION_COMPLETE, NULL, 0, NULL, NULL, data);
}

int main(void) {
  pmix_proc_t self;
  pmix_info_t info[2];
  pmix_nspace_t child;
  pmix_status_t code = PMIX_EVENT_JOB_END;
  char* words[] = {"true", NULL};
  bool yes = true;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  PMIx_Register_event_handler(&code, 1, NULL, 0, on_end, NULL, NULL);
  PMIx_Info_load(&info[0], PMIX_BINDTO, "none", PMIX_STRING);
  PMIx_Info_load(&info[1], PMIX_NOTIFY_COMPLETION, &yes, PMIX_BOOL);
  for (int job = 1; job <= 300; job++) {
    pmix_app_t app = {.cmd = "true", .argv = words, .maxprocs = 1};
    if (PMIx_Spawn(info, 2, &app, 1, child) != PMIX_SUCCESS) return 1;
    for (int waited = 0; ended < job; waited++) {
      if (waited == 500) return printf("job %d has not ended\n", job), 1;
      usleep(10000);
    }
    // Lets the repeated answer pass, which repeated-spawn-answer.c shows.
    usleep(20000);
  }
  puts("all ended");
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

// PRRTE 3, as in `prterun --host n1:2,n2:1 --map-by node -n 2` from a third node: when a spawned job ends,
// its spawn is answered again, and the daemon drops the request that has taken its place. Prints "lookup
// lost".
#include <pmix.h>
#include <stdio.h>
#include <unistd.h>

static volatile bool answered;

static void on_found(pmix_status_t status, pmix_pdata_t data[], size_t count, void* unused) {
  (void)status, (void)data, (void)count, (void)unused;
  answered = true;
}

int main(void) {
  pmix_proc_t self;
  pmix_info_t info;
  int one = 1;
  if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
  if (self.rank == 0) {
    char *words[] = {"sleep", "1", NULL}, *keys[] = {"port", NULL};
    pmix_app_t app = {.cmd = "sleep", .argv = words, .maxprocs = 1};
    pmix_nspace_t child;
    PMIx_Info_load(&info, PMIX_BINDTO, "none", PMIX_STRING);
    if (PMIx_Spawn(&info, 1, &app, 1, child) != PMIX_SUCCESS) return 1;
    PMIx_Info_load(&info, PMIX_WAIT, &one, PMIX_INT);
    PMIx_Lookup_nb(keys, &info, 1, on_found, NULL);
    sleep(4);
    puts(answered ? "lookup answered" : "lookup lost");
  } else {
    sleep(3);
    PMIx_Info_load(&info, "port", &one, PMIX_INT);
    PMIx_Publish(&info, 1);
  }
  PMIx_Fence(NULL, 0, NULL, 0);
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

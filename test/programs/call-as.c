// Arguments: UID GID DISGUISE [URI]. Started by root, it becomes that user and connects: to the URI as a
// tool, or else as the client that the environment names. It prints whether that worked, and if so publishes
// a value. DISGUISE is how it passes for root: "none", "namespace" (as under unshare -U -r) or "directive".
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <libgen.h>
#include <pmix_tool.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static bool put(const char* path, const char* format, int number) {
  FILE* file = fopen(path, "w");
  return file && fprintf(file, format, number) > 0 && fclose(file) == 0;
}

static bool enterNamespace(int uid, int gid) {
  return unshare(CLONE_NEWUSER) == 0 && put("/proc/self/setgroups", "deny", 0) &&
         put("/proc/self/uid_map", "0 %d 1", uid) && put("/proc/self/gid_map", "0 %d 1", gid) &&
         geteuid() == 0;
}

// libpmix may be installed where only root can look. An open folder needs no path to it.
static bool keepPluginsInReach(void) {
  Dl_info library;
  char path[4096];
  if (!dladdr(dlsym(RTLD_DEFAULT, "PMIx_Init"), &library)) return false;
  snprintf(path, sizeof path, "%s/pmix", dirname(strdup(library.dli_fname)));
  int folder = open(path, O_RDONLY);
  snprintf(path, sizeof path, "/proc/self/fd/%d", folder);
  return folder < 0 || setenv("PMIX_MCA_mca_base_component_path", path, 1) == 0;
}

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  int uid = atoi(argv[1]), gid = atoi(argv[2]);
  // A store in shared memory would be in a folder of root's too.
  if (!keepPluginsInReach() || setenv("HOME", "/nowhere", 1) || setenv("PMIX_MCA_gds", "hash", 1)) return 3;
  if (setgid(gid) || setuid(uid) || prctl(PR_SET_DUMPABLE, 1)) return 3;
  if (!strcmp(argv[3], "namespace") && !enterNamespace(uid, gid)) return 4;

  pmix_info_t info[4] = {0};
  size_t count = 0;
  if (!strcmp(argv[3], "directive")) {
    PMIx_Info_load(&info[count++], PMIX_USERID, &(uint32_t){0}, PMIX_UINT32);
    PMIx_Info_load(&info[count++], PMIX_GRPID, &(uint32_t){0}, PMIX_UINT32);
  }
  bool isTool = argc > 4;
  if (isTool) PMIx_Info_load(&info[count++], PMIX_SERVER_URI, argv[4], PMIX_STRING);
  pmix_proc_t self;
  pmix_status_t status = isTool ? PMIx_tool_init(&self, info, count) : PMIx_Init(&self, info, count);
  bool isRefused = status == PMIX_ERR_UNREACH || status == PMIX_ERR_COMM_FAILURE;
  puts(status == PMIX_SUCCESS ? "admitted" : isRefused ? "refused" : PMIx_Error_string(status));
  if (status != PMIX_SUCCESS) return 0;

  pmix_info_t published[2] = {0};
  PMIx_Info_load(&published[0], "caller", argv[1], PMIX_STRING);
  PMIx_Info_load(&published[1], PMIX_USERID, &(uint32_t){0}, PMIX_UINT32);
  PMIx_Publish(published, 2);
  return (isTool ? PMIx_tool_finalize() : PMIx_Finalize(NULL, 0)) != PMIX_SUCCESS;
}

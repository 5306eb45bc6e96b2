// Usage: caller CALL [SERVER_URI]
// Makes one call as a client, or with a URI as a tool, and prints its status and the strings that came back.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pmix.h>
#include <pmix_tool.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>

static pmix_proc_t self, job, target = {"target", 3};
static pmix_info_t directive, *results;
static size_t count;
static sem_t finished;
static pmix_status_t outcome;

static pmix_info_t text(const char* key, const char* value) {
  pmix_info_t info = {0};
  PMIx_Info_load(&info, key, value, PMIX_STRING);
  return info;
}

static void print(const pmix_info_t* info, size_t size) {
  for (size_t at = 0; info && at < size; at++) {
    if (info[at].value.type == PMIX_STRING) printf("%s=%s\n", info[at].key, info[at].value.data.string);
  }
}

static void onStatus(pmix_status_t status, void* data) {
  outcome = status;
  sem_post(&finished);
}

static void onInfo(pmix_status_t status, pmix_info_t* info, size_t size, void* data,
                   pmix_release_cbfunc_t release, void* releaseData) {
  print(info, size);
  if (release) release(releaseData);
  onStatus(status, data);
}

static void onValidated(pmix_status_t status, pmix_info_t* info, size_t size, void* data) {
  onInfo(status, info, size, data, NULL, NULL);
}

static void onCredential(pmix_status_t status, pmix_byte_object_t* credential, pmix_info_t* info, size_t size,
                         void* data) {
  if (status == PMIX_SUCCESS) printf("credential=%.*s\n", (int)credential->size, credential->bytes);
  onValidated(status, info, size, data);
}

static void onOutput(size_t id, pmix_iof_channel_t channel, pmix_proc_t* source, pmix_byte_object_t* output,
                     pmix_info_t* info, size_t size) {
  printf("output=%s:%u %u %.*s\n", source->nspace, source->rank, channel, (int)output->size, output->bytes);
  sem_post(&finished);
}

static void onPulling(pmix_status_t status, size_t id, void* data) {
  if (status != PMIX_SUCCESS) onStatus(status, data);
}

static pmix_status_t await(pmix_status_t started) {
  if (started != PMIX_SUCCESS) return started;
  sem_wait(&finished);
  return outcome;
}

static pmix_status_t lookup(void) {
  pmix_pdata_t wanted[2] = {{.key = "port"}, {.key = "other"}};
  pmix_status_t status = PMIx_Lookup(wanted, 2, &directive, 1);
  if (wanted[0].value.type == PMIX_UINT16) {
    printf("port=%u from %s:%u\n", wanted[0].value.data.uint16, wanted[0].proc.nspace, wanted[0].proc.rank);
  }
  return status;
}

static pmix_status_t spawn(void) {
  pmix_info_t own = text(PMIX_PSET_NAME, "ice");
  char *argv[] = {"ice", "a b", "", NULL}, *env[] = {"DEPTH=a=b", NULL};
  pmix_app_t app = {
      .cmd = "/bin/ice", .argv = argv, .env = env, .cwd = "/", .maxprocs = 3, .info = &own, .ninfo = 1};
  pmix_nspace_t nspace = "";
  pmix_status_t status = PMIx_Spawn(&directive, 1, &app, 1, nspace);
  if (status == PMIX_SUCCESS) printf("nspace=%s\n", nspace);
  return status;
}

// Servers before 7 cannot unpack directives here.
static pmix_status_t fabric(void) {
  static pmix_fabric_t registered;
  pmix_status_t status = await(PMIx_Fabric_register_nb(&registered, NULL, 0, onStatus, NULL));
  print(registered.info, registered.ninfo);
  return status;
}

// The oldest headers lack the last two calls.
static pmix_status_t sessionControl(void) {
  pmix_status_t (*control)(uint32_t, const pmix_info_t*, size_t, pmix_info_cbfunc_t, void*) =
      dlsym(RTLD_DEFAULT, "PMIx_Session_control");
  return await(control(77, &directive, 1, onInfo, NULL));
}

static pmix_status_t resourceBlock(void) {
  pmix_status_t (*block)(uint8_t, char*, const void*, size_t, const pmix_info_t*, size_t) =
      dlsym(RTLD_DEFAULT, "PMIx_Resource_block");
  uint64_t unit[] = {PMIX_DEVTYPE_GPU, 4};
  return block(1, "block", unit, 1, &directive, 1);
}

static pmix_status_t make(const char* call) {
#define IS(name) (strcmp(call, name) == 0)
  char* keys[] = {"port", NULL};
  pmix_byte_object_t bytes = {"secret", 6};
  pmix_info_t entry = text("test.entry", "text");
  if (IS("init")) return PMIX_SUCCESS;
  if (IS("abort")) return PMIx_Abort(7, "stop now", &target, 1);
  if (IS("fence")) return PMIx_Fence(&job, 1, &directive, 1);
  if (IS("connect")) return PMIx_Connect(&job, 1, &directive, 1);
  if (IS("connectBriefly")) {
    PMIx_Info_load(&entry, PMIX_TIMEOUT, &(int){1}, PMIX_INT);
    return PMIx_Connect(&job, 1, &entry, 1);
  }
  if (IS("disconnect")) return PMIx_Disconnect(&job, 1, &directive, 1);
  if (IS("group")) return PMIx_Group_construct("group", &job, 1, &directive, 1, &results, &count);
  if (IS("publish")) {
    pmix_info_t data[2] = {0};
    PMIx_Info_load(&data[0], "port", &(uint16_t){4000}, PMIX_UINT16);
    PMIx_Info_load(&data[1], PMIX_RANGE, &(pmix_data_range_t){PMIX_RANGE_SESSION}, PMIX_DATA_RANGE);
    return PMIx_Publish(data, 2);
  }
  if (IS("lookup")) return lookup();
  if (IS("unpublish")) return PMIx_Unpublish(keys, &directive, 1);
  if (IS("spawn")) return spawn();
  if (IS("query")) {
    pmix_query_t query = {(char*[]){PMIX_QUERY_NAMESPACES, NULL}, &directive, 1};
    return await(PMIx_Query_info_nb(&query, 1, onInfo, NULL));
  }
  if (IS("log")) {
    pmix_info_t line = text(PMIX_LOG_GLOBAL_DATASTORE, "a line");
    return PMIx_Log(&line, 1, &directive, 1);
  }
  if (IS("allocate"))
    return await(PMIx_Allocation_request_nb(PMIX_ALLOC_EXTEND, &directive, 1, onInfo, NULL));
  if (IS("jobControl")) return await(PMIx_Job_control_nb(&target, 1, &directive, 1, onInfo, NULL));
  if (IS("monitor")) {
    // From 6 on the host is asked only about other nodes.
    pmix_info_t directives[2] = {directive};
    pmix_data_array_t nodes = {PMIX_STRING, 1, (char*[]){"elsewhere"}};
    PMIx_Info_load(&directives[1], "pmix.monitor.tgtnode", &nodes, PMIX_DATA_ARRAY);
    return await(PMIx_Process_monitor_nb(&entry, -9000, directives, 2, onInfo, NULL));
  }
  if (IS("getCredential")) return await(PMIx_Get_credential_nb(&directive, 1, onCredential, NULL));
  if (IS("validateCredential"))
    return await(PMIx_Validate_credential_nb(&bytes, &directive, 1, onValidated, NULL));
  if (IS("fabric")) return fabric();
  if (IS("sessionControl")) return sessionControl();
  if (IS("resourceBlock")) return resourceBlock();
  if (IS("iofPull")) {
    return await(
        PMIx_IOF_pull(&target, 1, &directive, 1, PMIX_FWD_STDERR_CHANNEL, onOutput, onPulling, NULL));
  }
  if (IS("pushStdin")) return await(PMIx_IOF_push(&target, 1, &bytes, &directive, 1, onStatus, NULL));
  fprintf(stderr, "There is no call %s\n", call);
  exit(2);
}

int main(int argc, char** argv) {
  sem_init(&finished, 0, 0);
  int isTool = argc > 2;
  pmix_info_t server = text(PMIX_SERVER_URI, isTool ? argv[2] : "");
  pmix_status_t status = isTool ? PMIx_tool_init(&self, &server, 1) : PMIx_Init(&self, NULL, 0);
  if (status != PMIX_SUCCESS) return printf("init=%d\n", status) < 0;
  if (isTool) printf("self=%s:%u\n", self.nspace, self.rank);
  job = self;
  job.rank = PMIX_RANK_WILDCARD;
  directive = text("test.directive", "given");
  printf("status=%d\n", make(argv[1]));
  fflush(stdout);
  return (isTool ? PMIx_tool_finalize() : PMIx_Finalize(NULL, 0)) != PMIX_SUCCESS;
}

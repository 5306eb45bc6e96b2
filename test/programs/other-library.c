// A Node addon that uses libpmix by itself, as an MPI library does. Its function makes blocking calls, one of
// them to the server, and returns the job's size.
#include <node_api.h>
#include <pmix.h>

static napi_value job_size(napi_env env, napi_callback_info call) {
  (void)call;
  pmix_proc_t job;
  pmix_value_t *size = NULL, mark = {.type = PMIX_BOOL, .data.flag = true};
  pmix_status_t status = PMIx_Init(&job, NULL, 0);
  job.rank = PMIX_RANK_WILDCARD;
  if (!status) status = PMIx_Put(PMIX_GLOBAL, "other", &mark);
  if (!status) status = PMIx_Commit();
  if (!status) status = PMIx_Get(&job, PMIX_JOB_SIZE, NULL, 0, &size);
  if (!status) status = PMIx_Finalize(NULL, 0);
  napi_value result;
  napi_create_int32(env, status ? status : (int)size->data.uint32, &result);
  return result;
}

NAPI_MODULE_INIT() {
  napi_create_function(env, "jobSize", NAPI_AUTO_LENGTH, job_size, NULL, &exports);
  return exports;
}

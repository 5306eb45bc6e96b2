// Every libpmix from 4.2 to 7, run without a launcher: values that PMIx_Data_pack and PMIx_Data_unpack, which
// carry every message, do not give back as they were. Exits with the number of faults that it saw.
#include <pmix.h>
#include <stdio.h>

static int faults;

static pmix_value_t sent(pmix_value_t value) {
  pmix_data_buffer_t buffer = {0};
  pmix_value_t arrived = {0};
  int32_t one = 1;
  if (PMIx_Data_pack(NULL, &buffer, &value, 1, PMIX_VALUE) != PMIX_SUCCESS ||
      PMIx_Data_unpack(NULL, &buffer, &arrived, &one, PMIX_VALUE) != PMIX_SUCCESS) {
    arrived.type = PMIX_UNDEF;
  }
  return arrived;
}

static void expect(bool right, const char* otherwise) {
  if (!right) faults += puts(otherwise) >= 0;
}

int main(void) {
  pmix_proc_t self;
  PMIx_Init(&self, NULL, 0);

  expect(sent((pmix_value_t){PMIX_DOUBLE, {.dval = 1e-9}}).data.dval == 1e-9, "a double is rounded");

  pmix_proc_info_t row = {.proc = self, .hostname = "n1", .executable_name = "a", .exit_code = 3};
  expect(sent((pmix_value_t){PMIX_PROC_INFO, {.pinfo = &row}}).data.pinfo->exit_code == 3,
         "an exit code is lost");

  pmix_value_t type = {PMIX_DATA_TYPE, {.uint16 = PMIX_PROC}};
  expect(sent(type).data.uint16 == PMIX_PROC, "a data type becomes another");

  pmix_value_t regex = {PMIX_REGEX, {.bo = {"raw:n1", 7}}};
  expect(sent(regex).data.bo.size == 7, "a regex loses its size");

  pmix_job_state_t state = PMIX_JOB_STATE_RUNNING;
  pmix_data_array_t states = {PMIX_JOB_STATE, 1, &state};
  expect(sent((pmix_value_t){PMIX_DATA_ARRAY, {.darray = &states}}).type == PMIX_DATA_ARRAY,
         "an array of job states does not arrive");

  // A put is dropped if it compares as equal. These texts lie at addresses that end in a zero byte.
  static _Alignas(256) char first[] = "old", second[] = "new";
  pmix_data_array_t before = {PMIX_STRING, 1, (char*[]){first}}, after = {PMIX_STRING, 1, (char*[]){second}};
  expect(PMIx_Value_compare(&(pmix_value_t){PMIX_DATA_ARRAY, {.darray = &before}},
                            &(pmix_value_t){PMIX_DATA_ARRAY, {.darray = &after}}) != PMIX_EQUAL,
         "different arrays of strings compare as equal");
  return faults;
}

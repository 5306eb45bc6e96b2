// Rank 1 beside a Node rank 0. For each type named in its arguments it puts the sample of support/samples.js,
// built from C's own structs, as "c.TYPE", and puts what rank 0 gave as "js.TYPE" back as "echo.TYPE".
#include <pmix.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call)                                                \
  do {                                                             \
    pmix_status_t status = (call);                                 \
    if (status != PMIX_SUCCESS) {                                  \
      fprintf(stderr, "%s: %s gave %d\n", current, #call, status); \
      exit(1);                                                     \
    }                                                              \
  } while (0)

// The conda stacks have no headers of their own.
#ifndef PMIX_RESOURCE_UNIT
enum { PMIX_DEVICE = 70, PMIX_RESBLOCK_DIRECTIVE, PMIX_RESOURCE_UNIT };
typedef struct {
  char *uuid, *osname;
  pmix_device_type_t type;
} pmix_device_t;
typedef struct {
  pmix_device_type_t type;
  size_t count;
} pmix_resource_unit_t;
#endif

static const char* current = "";
static char raw[] = {0, -1, 10, 0};
static uint32_t position[] = {3, 0, UINT32_MAX};
static char* letters[] = {"a", "b"};
static pmix_cpuset_t cpuset;

#define BYTES \
  { raw, sizeof raw }
#define OCEAN \
  { "ocean", 7 }
#define COORD \
  { PMIX_COORD_LOGICAL_VIEW, position, 3 }
#define TEXT(text)                  \
  {                                 \
    PMIX_STRING, { .string = text } \
  }

static pmix_info_t info[] = {{"site.colour", 0, TEXT("blue")}, {PMIX_TIMEOUT, 0, {PMIX_INT, {.integer = 5}}}};

typedef struct {
  const char* name;
  pmix_data_type_t type;
  int boxed;
  size_t size;
  void* data;
} Sample;

#define INLINE(name, type, CType, ...)                       \
  {                                                          \
    name, type, 0, sizeof(CType), &(CType[]) { __VA_ARGS__ } \
  }
#define BOXED(name, type, CType, ...)                        \
  {                                                          \
    name, type, 1, sizeof(CType), &(CType[]) { __VA_ARGS__ } \
  }

static Sample samples[] = {
    INLINE("undefined", PMIX_UNDEF, int, 0),
    INLINE("bool", PMIX_BOOL, bool, true),
    INLINE("byte", PMIX_BYTE, uint8_t, 255),
    INLINE("string", PMIX_STRING, char*, "ünï ✓ 😀"),
    INLINE("size", PMIX_SIZE, size_t, SIZE_MAX),
    INLINE("pid", PMIX_PID, pid_t, 4194304),
    INLINE("int", PMIX_INT, int, INT32_MIN),
    INLINE("int8", PMIX_INT8, int8_t, INT8_MIN),
    INLINE("int16", PMIX_INT16, int16_t, INT16_MIN),
    INLINE("int32", PMIX_INT32, int32_t, INT32_MAX),
    INLINE("int64", PMIX_INT64, int64_t, INT64_MIN),
    INLINE("uint", PMIX_UINT, unsigned, UINT32_MAX),
    INLINE("uint8", PMIX_UINT8, uint8_t, 200),
    INLINE("uint16", PMIX_UINT16, uint16_t, UINT16_MAX),
    INLINE("uint32", PMIX_UINT32, uint32_t, 4000000000),
    INLINE("uint64", PMIX_UINT64, uint64_t, (1ull << 53) + 1),
    INLINE("float", PMIX_FLOAT, float, 1.5),
    INLINE("double", PMIX_DOUBLE, double, -2.25),
    INLINE("timeval", PMIX_TIMEVAL, struct timeval, {1700000000, 999999}),
    INLINE("time", PMIX_TIME, time_t, 4102444800),
    INLINE("status", PMIX_STATUS, pmix_status_t, PMIX_ERR_NOT_FOUND),
    INLINE("value", PMIX_VALUE, pmix_value_t, TEXT("inside")),
    BOXED("proc", PMIX_PROC, pmix_proc_t, OCEAN),
    BOXED("app", PMIX_APP, pmix_app_t,
          {"ice", (char*[]){"ice", "a b", NULL}, (char*[]){"A=1", NULL}, "/tmp", 3, info, 2}),
    {"info", PMIX_INFO, 1, sizeof *info, info},
    BOXED("pdata", PMIX_PDATA, pmix_pdata_t, {OCEAN, "port", TEXT("tcp")}),
    INLINE("bytes", PMIX_BYTE_OBJECT, pmix_byte_object_t, BYTES),
    INLINE("persistence", PMIX_PERSIST, pmix_persistence_t, PMIX_PERSIST_APP),
    INLINE("scope", PMIX_SCOPE, pmix_scope_t, PMIX_REMOTE),
    INLINE("range", PMIX_DATA_RANGE, pmix_data_range_t, PMIX_RANGE_SESSION),
    INLINE("command", PMIX_COMMAND, uint8_t, 9),
    INLINE("infoFlags", PMIX_INFO_DIRECTIVES, pmix_info_directives_t, 9),
    INLINE("procState", PMIX_PROC_STATE, pmix_proc_state_t, PMIX_PROC_STATE_RUNNING),
    BOXED("procInfo", PMIX_PROC_INFO, pmix_proc_info_t,
          {OCEAN, "n1", "ice", 42, 3, PMIX_PROC_STATE_TERM_NON_ZERO}),
    BOXED("array", PMIX_DATA_ARRAY, pmix_data_array_t, {PMIX_STRING, 2, letters}),
    INLINE("rank", PMIX_PROC_RANK, pmix_rank_t, PMIX_RANK_WILDCARD),
    BOXED("query", PMIX_QUERY, pmix_query_t, {(char*[]){PMIX_QUERY_NAMESPACES, NULL}, info, 2}),
    INLINE("compressedString", PMIX_COMPRESSED_STRING, pmix_byte_object_t, BYTES),
    INLINE("allocDirective", PMIX_ALLOC_DIRECTIVE, pmix_alloc_directive_t, PMIX_ALLOC_EXTEND),
    INLINE("iofChannel", PMIX_IOF_CHANNEL, pmix_iof_channel_t, 6),
    INLINE("envar", PMIX_ENVAR, pmix_envar_t, {"PATH", "/opt", ':'}),
    BOXED("coord", PMIX_COORD, pmix_coord_t, COORD),
    BOXED("regattr", PMIX_REGATTR, pmix_regattr_t,
          {"SITE_COLOUR", "site.colour", PMIX_STRING, (char*[]){"one", "two", NULL}}),
    INLINE("jobState", PMIX_JOB_STATE, pmix_job_state_t, PMIX_JOB_STATE_RUNNING),
    INLINE("linkState", PMIX_LINK_STATE, pmix_link_state_t, PMIX_LINK_UP),
    {"cpuset", PMIX_PROC_CPUSET, 1, sizeof cpuset, &cpuset},
    BOXED("geometry", PMIX_GEOMETRY, pmix_geometry_t,
          {2, "fab://1", "mlx5_0", (pmix_coord_t[]){COORD, COORD}, 2}),
    BOXED("deviceDistance", PMIX_DEVICE_DIST, pmix_device_distance_t,
          {"fab://1", "mlx5_0", 8, 1, UINT16_MAX}),
    BOXED("endpoint", PMIX_ENDPOINT, pmix_endpoint_t, {"fab://1", "mlx5_0", BYTES}),
    INLINE("deviceType", PMIX_DEVTYPE, pmix_device_type_t, PMIX_DEVTYPE_GPU | PMIX_DEVTYPE_NETWORK),
    INLINE("locality", PMIX_LOCTYPE, pmix_locality_t, PMIX_LOCALITY_SHARE_NODE | PMIX_LOCALITY_SHARE_PACKAGE),
    INLINE("compressedBytes", PMIX_COMPRESSED_BYTE_OBJECT, pmix_byte_object_t, BYTES),
    BOXED("nspace", PMIX_PROC_NSPACE, pmix_nspace_t, "ocean"),
    BOXED("dataBuffer", PMIX_DATA_BUFFER, pmix_data_buffer_t, {raw, raw + 4, raw, 4, 4}),
    INLINE("storageMedium", PMIX_STOR_MEDIUM, pmix_storage_medium_t, 8),
    INLINE("storageAccessibility", PMIX_STOR_ACCESS, pmix_storage_accessibility_t, 16),
    INLINE("storagePersistence", PMIX_STOR_PERSIST, pmix_storage_persistence_t, 32),
    INLINE("storageAccessType", PMIX_STOR_ACCESS_TYPE, pmix_storage_access_type_t, 3),
    BOXED("device", PMIX_DEVICE, pmix_device_t, {"fab://1", "mlx5_0", 8}),
    INLINE("resourceBlockDirective", PMIX_RESBLOCK_DIRECTIVE, uint8_t, 2),
    BOXED("resourceUnit", PMIX_RESOURCE_UNIT, pmix_resource_unit_t, {PMIX_DEVTYPE_GPU, 4}),
#if STACK_PMIX_MAJOR < 6
    BOXED("diskStats", PMIX_DISK_STATS, pmix_disk_stats_t, {"sda", 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}),
    BOXED("netStats", PMIX_NET_STATS, pmix_net_stats_t, {"eth0", 1, 2, 3, 4, 5, 6}),
#elif STACK_PMIX_MAJOR >= 7
    BOXED("nodePid", PMIX_NODE_PID, pmix_node_pid_t, {"n1", 1, 42}),
    BOXED("regex2", PMIX_REGEX2, pmix_regex2_t, {"raw", (void*)raw, sizeof raw}),
    INLINE("allocInheritance", PMIX_ALLOC_INHERIT, pmix_alloc_inheritance_t, 2),
#endif
};

static pmix_value_t valueOf(const char* name) {
  size_t length = strcspn(name, "[");
  for (Sample* sample = samples; sample < samples + sizeof samples / sizeof *samples; sample++) {
    if (strlen(sample->name) != length || strncmp(sample->name, name, length) != 0) continue;
    pmix_value_t value = {sample->type};
    if (name[length]) {
      char* two = malloc(2 * sample->size);
      memcpy(two, sample->data, sample->size);
      memcpy(two + sample->size, sample->type == PMIX_INFO ? &info[1] : sample->data, sample->size);
      value = (pmix_value_t){PMIX_DATA_ARRAY, {.darray = malloc(sizeof(pmix_data_array_t))}};
      *value.data.darray = (pmix_data_array_t){sample->type, 2, two};
    } else if (sample->boxed) {
      value.data.ptr = sample->data;
    } else {
      memcpy(&value.data, sample->data, sample->size);
    }
    return value;
  }
  CHECK(PMIX_ERR_UNKNOWN_DATA_TYPE);
  abort();
}

static char* keyOf(const char* prefix, const char* name) {
  static pmix_key_t key;
  snprintf(key, sizeof key, "%s.%s", prefix, current = name);
  return key;
}

static void exchange(void) {
  pmix_info_t collect = {PMIX_COLLECT_DATA, 0, {PMIX_BOOL, {.flag = true}}};
  CHECK(PMIx_Commit());
  CHECK(PMIx_Fence(NULL, 0, &collect, 1));
}

// Unpacks "js.packed", and packs the same again as "echo.packed" with the last double as a text of all its
// digits.
static void repack(const pmix_proc_t* peer) {
  pmix_value_t* packed;
  CHECK(PMIx_Get(peer, keyOf("js", "packed"), NULL, 0, &packed));
  pmix_data_buffer_t in = {0}, out = {0};
  CHECK(PMIx_Data_load(&in, &packed->data.bo));
  pmix_iof_channel_t channel;
  char *text, digits[32];
  double numbers[3];
  int32_t one = 1, three = 3;
  CHECK(PMIx_Data_unpack(NULL, &in, &channel, &one, PMIX_IOF_CHANNEL));
  CHECK(PMIx_Data_unpack(NULL, &in, &text, &one, PMIX_STRING));
  CHECK(PMIx_Data_unpack(NULL, &in, numbers, &three, PMIX_DOUBLE));
  CHECK(PMIx_Data_pack(NULL, &out, &channel, 1, PMIX_IOF_CHANNEL));
  CHECK(PMIx_Data_pack(NULL, &out, &text, 1, PMIX_STRING));
  CHECK(PMIx_Data_pack(NULL, &out, numbers, 2, PMIX_DOUBLE));
  snprintf(text = digits, sizeof digits, "%.17g", numbers[2]);
  CHECK(PMIx_Data_pack(NULL, &out, &text, 1, PMIX_STRING));
  pmix_value_t echo = {PMIX_BYTE_OBJECT};
  CHECK(PMIx_Data_unload(&out, &echo.data.bo));
  CHECK(PMIx_Put(PMIX_GLOBAL, keyOf("echo", "packed"), &echo));
}

int main(int count, char** names) {
  pmix_proc_t peer;
  char cpus[] = "hwloc:0-3,8";
  CHECK(PMIx_Init(&peer, NULL, 0));
  peer.rank = 0;
  CHECK(PMIx_Parse_cpuset_string(cpus, &cpuset));
  exchange();
  for (int index = 1; index < count; index++) {
    pmix_value_t own = valueOf(names[index]), *theirs;
    CHECK(PMIx_Put(PMIX_GLOBAL, keyOf("c", names[index]), &own));
    CHECK(PMIx_Get(&peer, keyOf("js", names[index]), NULL, 0, &theirs));
    CHECK(PMIx_Put(PMIX_GLOBAL, keyOf("echo", names[index]), theirs));
  }
  repack(&peer);
  exchange();
  CHECK(PMIx_Fence(NULL, 0, NULL, 0));
  return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}

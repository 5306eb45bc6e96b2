// The C side of the benchmark. Usage: work NAME SIZE.
// Rank 0 prints its figures as JSON, in microseconds.
#include <pmix.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static pmix_proc_t self, job;
static uint32_t job_size;

#define CHECK(call)                                                  \
  do {                                                               \
    pmix_status_t status = (call);                                   \
    if (status != PMIX_SUCCESS) {                                    \
      fprintf(stderr, "%s: %s\n", #call, PMIx_Error_string(status)); \
      exit(1);                                                       \
    }                                                                \
  } while (0)

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e6 + time.tv_nsec / 1e3;
}

static int ascending(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static double median(double* samples, int count) {
  qsort(samples, count, sizeof *samples, ascending);
  return samples[count / 2];
}

static pmix_proc_t rank(pmix_rank_t number) {
  pmix_proc_t proc = self;
  proc.rank = number;
  return proc;
}

static void fence(bool collect) {
  pmix_info_t info = {0};
  PMIx_Info_load(&info, PMIX_COLLECT_DATA, &collect, PMIX_BOOL);
  CHECK(PMIx_Fence(&job, 1, collect ? &info : NULL, collect));
}

static void get(pmix_proc_t proc, const char* key) {
  pmix_value_t* value;
  CHECK(PMIx_Get(&proc, key, NULL, 0, &value));
  PMIX_VALUE_RELEASE(value);
}

static void put_bytes(const char* key, char* bytes, size_t size) {
  pmix_value_t value = {.type = PMIX_BYTE_OBJECT, .data.bo = {bytes, size}};
  CHECK(PMIx_Put(PMIX_GLOBAL, key, &value));
}

typedef char Name[16];

static Name* exchange_keys(int keys) {
  Name* names = calloc(keys, sizeof *names);
  for (int index = 0; index < keys; index++) {
    snprintf(names[index], sizeof *names, "key%d", index);
    pmix_value_t value = {.type = PMIX_STRING, .data.string = names[index]};
    CHECK(PMIx_Put(PMIX_GLOBAL, names[index], &value));
  }
  CHECK(PMIx_Commit());
  fence(true);
  return names;
}

static double gets(int keys) {
  Name* names = exchange_keys(keys);
  if (self.rank != 0) return 0;
  double start = now();
  for (int index = 0; index < keys; index++) get(rank(1), names[index]);
  return (now() - start) / keys;
}

static sem_t all_read;
static int unread;

static void on_value(pmix_status_t outcome, pmix_value_t* value, void* unused) {
  (void)unused;
  CHECK(outcome);
  PMIX_VALUE_RELEASE(value);
  if (--unread == 0) sem_post(&all_read);
}

// The quickest way in C: all gets are started before any is waited for.
static double pipelined_gets(int keys) {
  Name* names = exchange_keys(keys);
  pmix_proc_t peer = rank(1);
  if (self.rank != 0) return 0;
  sem_init(&all_read, 0, 0);
  double start = now();
  unread = keys;
  for (int index = 0; index < keys; index++) CHECK(PMIx_Get_nb(&peer, names[index], NULL, 0, on_value, NULL));
  sem_wait(&all_read);
  return (now() - start) / keys;
}

static double fences(int count) {
  // The ranks have started at different times.
  fence(false);
  double start = now();
  for (int index = 0; index < count; index++) fence(false);
  return (now() - start) / count;
}

// A new key each round, since a key that is put again reads as its old value.
static double allgathers(int rounds) {
  double samples[rounds];
  char bytes[1024] = {0}, key[16];
  for (int round = 0; round < rounds; round++) {
    double start = now();
    snprintf(key, sizeof key, "round%d", round);
    put_bytes(key, bytes, sizeof bytes);
    CHECK(PMIx_Commit());
    fence(true);
    for (uint32_t peer = 0; peer < job_size; peer++) get(rank(peer), key);
    samples[round] = now() - start;
  }
  return median(samples, rounds);
}

static double large(int mebibytes) {
  size_t size = (size_t)mebibytes << 20;
  char* bytes = malloc(size);
  for (size_t index = 0; index < size; index++) bytes[index] = (char)(rand() >> 8);
  fence(false);
  double start = now();
  if (self.rank == 1) put_bytes("large", bytes, size);
  if (self.rank == 1) CHECK(PMIx_Commit());
  fence(false);
  if (self.rank == 0) get(rank(1), "large");
  return now() - start;
}

// Ranks 0 and 2 lead, and each adds the next rank.
static double bootstraps(int rounds) {
  double samples[rounds];
  for (int round = 0; round < rounds; round++) {
    char id[16];
    snprintf(id, sizeof id, "group%d", round);
    size_t leaders = 2, count = 0;
    bool yes = true, leads = self.rank % 2 == 0;
    pmix_proc_t next = rank(self.rank + 1);
    pmix_data_array_t added = {.type = PMIX_PROC, .size = 1, .array = &next};
    pmix_info_t info[3] = {0}, *results = NULL;
    PMIx_Info_load(&info[0], "pmix.grp.btstrp", &leaders, PMIX_SIZE);
    PMIx_Info_load(&info[1], "pmix.grp.add", &added, PMIX_DATA_ARRAY);
    PMIx_Info_load(&info[2], PMIX_GROUP_ASSIGN_CONTEXT_ID, &yes, PMIX_BOOL);
    fence(false);
    double start = now();
    CHECK(PMIx_Group_construct(id, leads ? &self : NULL, leads, leads ? info : NULL, leads ? 3 : 0, &results,
                               &count));
    samples[round] = now() - start;
    CHECK(PMIx_Group_destruct(id, NULL, 0));
  }
  return median(samples, rounds);
}

static double server_kibibytes(void) {
  char path[32];
  long pages = 0;
  snprintf(path, sizeof path, "/proc/%d/statm", getppid());
  FILE* file = fopen(path, "r");
  if (!file || fscanf(file, "%*d %ld", &pages) != 1) exit(1);
  fclose(file);
  return pages * sysconf(_SC_PAGESIZE) / 1024.0;
}

// How many KiB the server has grown for each group.
static double growth;

// The time of the last 20 of `count` groups with a local CID, one after another. It reads none.
static double cycles(int count) {
  double samples[20], before = 0;
  pmix_proc_t members[2] = {rank(0), rank(1)};
  for (size_t cid = 0; cid < (size_t)count; cid++) {
    if (cid == 40) before = server_kibibytes();
    size_t found = 0;
    bool yes = true;
    pmix_info_t own = {0}, info[2] = {0}, *results = NULL;
    PMIx_Info_load(&own, "pmix.grp.lclid", &cid, PMIX_SIZE);
    pmix_data_array_t wrapped = {.type = PMIX_INFO, .size = 1, .array = &own};
    PMIx_Info_load(&info[0], "pmix.grp.info", &wrapped, PMIX_DATA_ARRAY);
    PMIx_Info_load(&info[1], PMIX_GROUP_ASSIGN_CONTEXT_ID, &yes, PMIX_BOOL);
    double start = now();
    CHECK(PMIx_Group_construct("cycle", members, 2, info, 2, &results, &found));
    CHECK(PMIx_Group_destruct("cycle", NULL, 0));
    samples[cid % 20] = now() - start;
  }
  growth = (server_kibibytes() - before) / (count - 40);
  return median(samples, 20);
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    double (*run)(int);
  } works[] = {{"get", gets},    {"getMany", pipelined_gets}, {"fence", fences}, {"allgather", allgathers},
               {"large", large}, {"bootstrap", bootstraps},   {"cycles", cycles}};
  if (argc < 3) return 2;
  CHECK(PMIx_Init(&self, NULL, 0));
  job = rank(PMIX_RANK_WILDCARD);
  pmix_value_t* size;
  CHECK(PMIx_Get(&job, PMIX_JOB_SIZE, NULL, 0, &size));
  job_size = size->data.uint32;
  for (size_t index = 0; index < sizeof works / sizeof *works; index++) {
    if (strcmp(argv[1], works[index].name) != 0) continue;
    double time = works[index].run(atoi(argv[2]));
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    if (self.rank == 0) {
      printf("{\"time\":%f,\"memory\":%f,\"growth\":%f}\n", time, usage.ru_maxrss / 1024.0, growth);
    }
  }
  fence(false);
  CHECK(PMIx_Finalize(NULL, 0));
  return 0;
}

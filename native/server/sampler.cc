#include "sampler.h"

#include <algorithm>
#include <cstring>
#include <set>
#include <string_view>
#include <vector>

#include "../imports.h"
#include "../library.h"
#include "admission.h"

namespace sampler {
namespace {

using Query = pmix_status_t(pmix_proc_t* requester, const pmix_info_t* monitor, pmix_status_t alarm,
                            const pmix_info_t* directives, size_t count, pmix_info_t** results, size_t* size);

// pmix_pstat_base_module_t.
struct Plugin {
  void* init;
  Query* query;
};

// Older headers lack these keys.
constexpr std::string_view kProcesses = "pmix.monitor.presuse", kNode = "pmix.monitor.ndresuse",
                           kDisks = "pmix.monitor.dkresuse", kNetworks = "pmix.monitor.netresuse",
                           kProcs = "pmix.monitor.tgtproc", kPids = "pmix.monitor.tgtpid",
                           kRate = "pmix.monitor.resrate", kId = PMIX_MONITOR_ID;

Query* original;
bool fragile, releasesAreHeld;
thread_local std::set<void*>* held;

// The plugin of 6 goes on using a list that it has released after a failure.
void releaseOrHold(void* list) {
  held ? void(held->insert(list)) : LIB_AS(PMIx_Info_list_release, void(void*))(list);
}

pmix_info_t entry(std::string_view key, pmix_data_type_t type, void* pointer) {
  pmix_info_t info{};
  key.copy(info.key, key.size());
  info.value.type = type;
  info.value.data.ptr = pointer;
  return info;
}

bool isArrayOf(const pmix_value_t& value, pmix_data_type_t type) {
  const pmix_data_array_t* array = value.data.darray;
  return value.type == PMIX_DATA_ARRAY && array &&
         (array->size == 0 || (array->array && array->type == type));
}

template <typename T>
void append(std::vector<T>& all, const pmix_value_t& value) {
  auto* first = static_cast<T*>(value.data.darray->array);
  all.insert(all.end(), first, first + value.data.darray->size);
}

struct Request {
  pmix_proc_t* requester;
  const pmix_info_t* monitor;
  pmix_status_t alarm;
  std::vector<pmix_info_t> directives;
  // What the plugin has answered so far. The values are owned until they are handed over.
  std::vector<pmix_info_t> samples;

  pmix_status_t sample(std::vector<pmix_proc_t> procs, std::vector<pmix_abi::NodePid> pids) {
    pmix_data_array_t procArray{PMIX_PROC, procs.size(), procs.data()};
    pmix_data_array_t pidArray{pmix_abi::kNodePid, pids.size(), pids.data()};
    std::vector<pmix_info_t> all = directives;
    if (!procs.empty()) all.push_back(entry(kProcs, PMIX_DATA_ARRAY, &procArray));
    if (!pids.empty()) all.push_back(entry(kPids, PMIX_DATA_ARRAY, &pidArray));

    std::set<void*> lists;
    pmix_info_t* results = nullptr;
    size_t size = 0;
    held = &lists;
    pmix_status_t status = original(requester, monitor, alarm, all.data(), all.size(), &results, &size);
    held = nullptr;
    for (void* list : lists) releaseOrHold(list);
    samples.insert(samples.end(), results, results + size);
    free(results);
    return status;
  }

  // Without `isTargeted`, of all clients.
  pmix_status_t sampleProcesses(bool isTargeted, const std::vector<pmix_proc_t>& targets,
                                const std::vector<pmix_abi::NodePid>& pids) {
    std::vector<pmix_proc_t> procs;
    for (const pmix_proc_t& client : admission::connectedClients()) {
      auto covers = [&](const pmix_proc_t& target) {
        return !strcmp(target.nspace, client.nspace) &&
               (target.rank == client.rank || target.rank == PMIX_RANK_WILDCARD);
      };
      if (!isTargeted || std::any_of(targets.begin(), targets.end(), covers)) procs.push_back(client);
    }
    if (!fragile) return procs.empty() && pids.empty() ? PMIX_SUCCESS : sample(procs, pids);
    // A failure ends the plugin's round, so a process that has just ended would hide those after it.
    for (const auto& proc : procs) sample({proc}, {});
    for (const auto& pid : pids) sample({}, {pid});
    return PMIX_SUCCESS;
  }
};

pmix_status_t query(pmix_proc_t* requester, const pmix_info_t* monitor, pmix_status_t alarm,
                    const pmix_info_t* directives, size_t count, pmix_info_t** results, size_t* size) {
  std::string_view kind = monitor->key;
  if (kind != kProcesses && kind != kNode && kind != kDisks && kind != kNetworks)
    return original(requester, monitor, alarm, directives, count, results, size);
  *results = nullptr;
  *size = 0;
  if (fragile && !releasesAreHeld) return PMIX_ERR_NOT_SUPPORTED;
  if (fragile && !isArrayOf(monitor->value, PMIX_INFO)) return PMIX_ERR_BAD_PARAM;

  Request request{requester, monitor, alarm, {}, {}};
  std::vector<pmix_proc_t> procs;
  std::vector<pmix_abi::NodePid> pids;
  bool isTargeted = false;
  // In 6, cancelling any monitor crashes while one has no id.
  if (fragile && std::none_of(directives, directives + count, [](auto& one) { return one.key == kId; }))
    request.directives.push_back(entry(kId, PMIX_STRING, const_cast<char*>("")));
  for (const pmix_info_t* one = directives; one != directives + count; one++) {
    // The timer of 6 reads the records of clients that have been freed.
    if (fragile && kind == kProcesses && one->key == kRate) return PMIX_ERR_NOT_SUPPORTED;
    if (one->key != kProcs && one->key != kPids) {
      request.directives.push_back(*one);
      continue;
    }
    if (!isArrayOf(one->value, one->key == kProcs ? PMIX_PROC : pmix_abi::kNodePid))
      return PMIX_ERR_BAD_PARAM;
    one->key == kProcs ? append(procs, one->value) : append(pids, one->value);
    isTargeted = true;
  }
  pmix_status_t status =
      kind == kProcesses ? request.sampleProcesses(isTargeted, procs, pids) : request.sample({}, {});
  if (request.samples.empty()) return status;
  *size = request.samples.size();
  *results = LIB_AS(PMIx_Info_create, pmix_info_t * (size_t))(*size);
  for (size_t at = 0; at < *size; at++) {
    memcpy((*results)[at].key, request.samples[at].key, sizeof(pmix_key_t));
    (*results)[at].value = request.samples[at].value;
  }
  return status;
}

}  // namespace

void guard(bool isFragile) {
  auto* plugin = static_cast<Plugin*>(library::symbol("pmix_pstat"));
  if (!plugin || !plugin->query || plugin->query == query) return;
  original = plugin->query;
  fragile = isFragile;
  releasesAreHeld = isFragile && imports::redirect("PMIx_Info_list_release", releaseOrHold);
  __atomic_store_n(&plugin->query, &query, __ATOMIC_RELEASE);
}

}  // namespace sampler

// What a server prepares for a launch: maps, environments, localities and the nodes' inventories.
#include "../operation.h"

namespace {

using Text = std::unique_ptr<char, Free>;

Result textResult(pmix_status_t status, char* text) {
  Text owned(text);
  return {status, Datum::string(status == PMIX_SUCCESS ? text : nullptr)};
}

// A compressed map holds NULs, and only libpmix knows where it ends.
Result mapResult(pmix_status_t status, char* map) {
  Text owned(map);
  if (status != PMIX_SUCCESS) return status;
  pmix_value_t value{};
  status = LIB(PMIx_Value_load)(&value, map, PMIX_REGEX);
  Datum copy = decode::value(&value);
  LIB(PMIx_Value_destruct)(&value);
  return {status, std::move(copy)};
}

}  // namespace

OPERATION(generateRegex, kInOrder) {
  char* nodes = args.string();
  return blocking([=] {
    char* map = nullptr;
    pmix_status_t status = LIB_AS(PMIx_generate_regex, pmix_status_t(const char*, char**))(nodes, &map);
    return mapResult(status, map);
  });
}

OPERATION(generatePpn, kInOrder) {
  char* ranks = args.string();
  return blocking([=] {
    char* map = nullptr;
    pmix_status_t status = LIB_AS(PMIx_generate_ppn, pmix_status_t(const char*, char**))(ranks, &map);
    return mapResult(status, map);
  });
}

OPERATION(generateRegex2, kInOrder) {
  using Generate = pmix_status_t(const char*, pmix_info_t*, size_t, pmix_abi::Regex2*);
  char* list = args.string();
  auto info = args.info();
  return blocking([=]() -> Result {
    pmix_abi::Regex2 regex{};
    pmix_status_t status = LIB_AS(PMIx_generate_regex2, Generate)(list, info.data, info.size, &regex);
    Text type(regex.type), bytes(regex.data.bytes);
    return {status, decode::one(pmix_abi::kRegex2, &regex)};
  });
}

OPERATION(parseRegex2, kInOrder) {
  using Parse = pmix_status_t(const pmix_abi::Regex2*, pmix_info_t*, size_t, char**);
  auto* regex = args.one<pmix_abi::Regex2>(pmix_abi::kRegex2);
  auto info = args.info();
  return blocking([=] {
    char* list = nullptr;
    pmix_status_t status = LIB_AS(PMIx_parse_regex2, Parse)(regex, info.data, info.size, &list);
    return textResult(status, list);
  });
}

OPERATION(setupFork, kInOrder) {
  pmix_proc_t* proc = args.proc();
  char*** environment = args.one<char**>(types::kArgv);
  return blocking([=]() -> Result {
    pmix_status_t status = LIB(PMIx_server_setup_fork)(proc, environment);
    return {status, decode::argv(*environment)};
  });
}

OPERATION(setupApplication, kHere) {
  char* nspace = args.nspace();
  auto info = args.info();
  auto onSetup = [](pmix_status_t status, pmix_info_t* results, size_t count, Ticket ticket,
                    pmix_op_cbfunc_t release, void* releaseData) {
    Datum copy = decode::info(results, count);
    if (release) release(PMIX_SUCCESS, releaseData);
    complete(ticket, {status, std::move(copy)});
  };
  return [=](Ticket ticket) {
    return LIB(PMIx_server_setup_application)(nspace, info.data, info.size, onSetup, ticket);
  };
}

OPERATION(setupLocalSupport, kHere) {
  char* nspace = args.nspace();
  auto info = args.info();
  return [=](Ticket ticket) {
    return LIB(PMIx_server_setup_local_support)(nspace, info.data, info.size, onStatus, ticket);
  };
}

OPERATION(collectInventory, kHere) {
  auto info = args.info();
  return
      [=](Ticket ticket) { return LIB(PMIx_server_collect_inventory)(info.data, info.size, onInfo, ticket); };
}

OPERATION(deliverInventory, kHere) {
  auto inventory = args.info();
  auto info = args.info();
  return [=](Ticket ticket) {
    return LIB(PMIx_server_deliver_inventory)(inventory.data, inventory.size, info.data, info.size, onStatus,
                                              ticket);
  };
}

OPERATION(generateLocalityString, kInOrder) {
  auto* cpuset = args.one<pmix_cpuset_t>(PMIX_PROC_CPUSET);
  return blocking([=] {
    char* locality = nullptr;
    pmix_status_t status = LIB(PMIx_server_generate_locality_string)(cpuset, &locality);
    return textResult(status, locality);
  });
}

OPERATION(generateCpusetString, kInOrder) {
  auto* cpuset = args.one<pmix_cpuset_t>(PMIX_PROC_CPUSET);
  return blocking([=] {
    char* text = nullptr;
    pmix_status_t status = LIB(PMIx_server_generate_cpuset_string)(cpuset, &text);
    return textResult(status, text);
  });
}

// libpmix 4 and 5 have this only under the client's name for it.
OPERATION(generateCpuset, kInOrder) {
  using Generate = pmix_status_t(const char*, pmix_cpuset_t*);
  char* text = args.string();
  return blocking([=]() -> Result {
    pmix_cpuset_t cpuset{};
    pmix_status_t status = library::symbol("PMIx_server_generate_cpuset")
                               ? LIB_AS(PMIx_server_generate_cpuset, Generate)(text, &cpuset)
                               : LIB(PMIx_Parse_cpuset_string)(text, &cpuset);
    if (status != PMIX_SUCCESS) return status;
    Datum copy = decode::one(PMIX_PROC_CPUSET, &cpuset);
    LIB_AS(hwloc_bitmap_free, void(void*))(cpuset.bitmap);
    free(cpuset.source);
    return {status, std::move(copy)};
  });
}

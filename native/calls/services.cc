// What a host does on request: allocations, sessions, logs, monitoring, credentials and name resolution.
#include <cstring>

#include "../operation.h"

OPERATION(allocationRequest, kHere) {
  auto directive = args.integer<pmix_alloc_directive_t>();
  auto info = args.info();
  return [=](Ticket ticket) {
    return LIB(PMIx_Allocation_request_nb)(directive, info.data, info.size, onInfo, ticket);
  };
}

OPERATION(resourceBlock, kHere) {
  using Signature = pmix_status_t(uint8_t, char*, const pmix_abi::ResourceUnit*, size_t, const pmix_info_t*,
                                  size_t, pmix_op_cbfunc_t, void*);
  auto directive = args.integer<uint8_t>();
  char* block = args.string();
  auto units = args.array<pmix_abi::ResourceUnit>(pmix_abi::kResourceUnit);
  auto info = args.info();
  return [=](Ticket ticket) {
    return LIB_AS(PMIx_Resource_block_nb, Signature)(directive, block, units.data, units.size, info.data,
                                                     info.size, onStatus, ticket);
  };
}

OPERATION(sessionControl, kHere) {
  using Signature = pmix_status_t(uint32_t, const pmix_info_t*, size_t, pmix_info_cbfunc_t, void*);
  auto id = args.integer<uint32_t>();
  auto info = args.info();
  return [=](Ticket ticket) {
    return LIB_AS(PMIx_Session_control, Signature)(id, info.data, info.size, onInfo, ticket);
  };
}

OPERATION(log, kHere) {
  auto data = args.info();
  auto info = args.info();
  return [=](Ticket ticket) {
    return LIB(PMIx_Log_nb)(data.data, data.size, info.data, info.size, onStatus, ticket);
  };
}

OPERATION(processMonitor, kHere) {
  auto* monitor = args.one<pmix_info_t>(PMIX_INFO);
  pmix_status_t alarm = args.integer();
  auto info = args.info();
  // A heartbeat has no answer, and libpmix never calls back for one.
  bool isHeartbeat = monitor && strcmp(monitor->key, PMIX_SEND_HEARTBEAT) == 0;
  return [=](Ticket ticket) {
    pmix_status_t status = LIB(PMIx_Process_monitor_nb)(monitor, alarm, info.data, info.size, onInfo, ticket);
    return status == PMIX_SUCCESS && isHeartbeat ? PMIX_OPERATION_SUCCEEDED : status;
  };
}

// In order, not here: without a host to ask, libpmix asks the security daemon before it returns.
OPERATION(getCredential, kInOrder) {
  auto info = args.info();
  auto onCredential = [](pmix_status_t status, pmix_byte_object_t* credential, pmix_info_t* results,
                         size_t count, Ticket ticket) {
    if (status != PMIX_SUCCESS) return complete(ticket, status);
    complete(ticket,
             {status, Datum::list(decode::one(PMIX_BYTE_OBJECT, credential), decode::info(results, count))});
  };
  return
      [=](Ticket ticket) { return LIB(PMIx_Get_credential_nb)(info.data, info.size, onCredential, ticket); };
}

OPERATION(validateCredential, kInOrder) {
  pmix_byte_object_t* credential = args.bytes();
  auto info = args.info();
  auto onVerdict = [](pmix_status_t status, pmix_info_t* results, size_t count, Ticket ticket) {
    complete(ticket, {status, decode::info(results, count)});
  };
  return [=](Ticket ticket) {
    return LIB(PMIx_Validate_credential_nb)(credential, info.data, info.size, onVerdict, ticket);
  };
}

OPERATION(resolvePeers, kAlone) {
  char* node = args.string();
  char* nspace = args.nspace();
  return blocking([=]() -> Result {
    pmix_proc_t* procs = nullptr;
    size_t count = 0;
    pmix_status_t status = LIB(PMIx_Resolve_peers)(node, nspace, &procs, &count);
    std::unique_ptr<pmix_proc_t, Free> owned(procs);
    return {status, decode::procs(procs, count)};
  });
}

OPERATION(resolveNodes, kAlone) {
  char* nspace = args.nspace();
  return blocking([=]() -> Result {
    char* nodes = nullptr;
    pmix_status_t status = LIB(PMIx_Resolve_nodes)(nspace, &nodes);
    std::unique_ptr<char, Free> owned(nodes);
    return {status, Datum::string(nodes)};
  });
}

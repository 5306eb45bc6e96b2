// Starting, controlling and asking about jobs.
#include "../operation.h"

// In order, not here: a server or launcher prepares the environment before the call returns.
OPERATION(spawn, kInOrder) {
  auto info = args.info();
  auto apps = args.array<pmix_app_t>(PMIX_APP);
  auto onSpawned = [](pmix_status_t status, char* nspace, Ticket ticket) {
    complete(ticket, {status, Datum::string(nspace)});
  };
  return [=](Ticket ticket) {
    return LIB(PMIx_Spawn_nb)(info.data, info.size, apps.data, apps.size, onSpawned, ticket);
  };
}

// Completes once libpmix has been given every earlier operation.
OPERATION(catchUp, kInOrder) {
  return blocking([] { return PMIX_SUCCESS; });
}

OPERATION(jobControl, kHere) {
  auto targets = args.procs();
  auto info = args.info();
  return [=](Ticket ticket) {
    return LIB(PMIx_Job_control_nb)(targets.data, targets.size, info.data, info.size, onInfo, ticket);
  };
}

// Before 6, libpmix's thread needs a lock for a query that finalize holds while it waits for that thread.
OPERATION(queryInfo, kAwaited) {
  auto queries = args.array<pmix_query_t>(PMIX_QUERY);
  return [=](Ticket ticket) { return LIB(PMIx_Query_info_nb)(queries.data, queries.size, onInfo, ticket); };
}

// The tool's life cycle and its connections to servers.
#include <cstring>

#include "../role.h"
#include "../server/upcalls.h"
#include "../sockets.h"

namespace {

// For a library whose finalize drops up to three references to the server too many. Switching to a server
// takes one. With no server there is nobody to say goodbye to, and the process is ending.
pmix_status_t finalizeWithSpareReferences(const pmix_proc_t& self) {
  if (library::symbol("PMIx_tool_is_connected") && !LIB_AS(PMIx_tool_is_connected, bool())())
    return PMIX_SUCCESS;
  pmix_proc_t* servers = nullptr;
  size_t count = 0;
  LIB(PMIx_tool_get_servers)(&servers, &count);
  std::unique_ptr<void, Free> owner(servers);
  if (!count || (servers->rank == self.rank && !strcmp(servers->nspace, self.nspace))) return PMIX_SUCCESS;
  for (int spare = 0; spare < 3; spare++) {
    LIB(PMIx_tool_set_server)(&self, nullptr, 0);
    if (LIB(PMIx_tool_set_server)(servers, nullptr, 0) != PMIX_SUCCESS) return PMIX_SUCCESS;
  }
  return LIB(PMIx_tool_finalize)();
}

}  // namespace

OPERATION(toolInit, kLifecycle) {
  auto info = args.info();
  bool overReleases = args.flag();
  bool listens = args.flag();
  admission::Policy policy{args.flag(), args.flag()};
  auto name = std::make_shared<pmix_proc_t>();
  auto initialise = [=](pmix_proc_t& self) {
    if (!admission::enforce(policy) && listens) return PMIX_ERR_INVALID_CRED;
    pmix_status_t status = LIB(PMIx_tool_init)(&self, info.data, info.size);
    *name = self;
    return status;
  };
  auto finalize = [=] {
    return overReleases ? finalizeWithSpareReferences(*name) : LIB(PMIx_tool_finalize)();
  };
  return role::acquire(args, {"tool", initialise, finalize});
}

OPERATION(toolAttachToServer, kInOrder) {
  auto info = args.info();
  return blocking([=]() -> Result {
    pmix_proc_t server{};
    pmix_status_t status = LIB(PMIx_tool_attach_to_server)(nullptr, &server, info.data, info.size);
    return {status, decode::proc(&server)};
  });
}

OPERATION(toolDisconnect, kInOrder) {
  pmix_proc_t* server = args.proc();
  return blocking([=] { return LIB(PMIx_tool_disconnect)(server); });
}

OPERATION(toolHangUp, kInOrder) {
  char* host = args.string();
  char* port = args.string();
  return blocking([=] {
    sockets::hangUpOnServer(host, port);
    return PMIX_SUCCESS;
  });
}

// Alone, because PMIX_WAIT_FOR_CONNECTION waits for an attach that would queue behind it.
OPERATION(toolSetServer, kAlone) {
  pmix_proc_t* server = args.proc();
  auto info = args.info();
  return blocking([=] { return LIB(PMIx_tool_set_server)(server, info.data, info.size); });
}

OPERATION(toolGetServers, kInOrder) {
  return blocking([]() -> Result {
    pmix_proc_t* servers = nullptr;
    size_t count = 0;
    pmix_status_t status = LIB(PMIx_tool_get_servers)(&servers, &count);
    std::unique_ptr<void, Free> owner(servers);
    return {status, decode::procs(servers, count)};
  });
}

OPERATION(toolIsConnected, kHere) {
  return blocking([]() -> Result {
    return {PMIX_SUCCESS, Datum::flag(LIB_AS(PMIx_tool_is_connected, bool())())};
  });
}

OPERATION(toolSetServerModule, kInOrder) {
  upcalls::Module module(args);
  return blocking([=] {
    return LIB_AS(PMIx_tool_set_server_module, pmix_status_t(pmix_server_module_t*))(module.open());
  });
}

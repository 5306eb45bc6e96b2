// The server's life cycle, and what it is told about sessions, jobs, processes and sets.
#include <system_error>
#include <thread>

#include "../role.h"
#include "../server/answers.h"
#include "../server/losses.h"
#include "../server/sampler.h"
#include "../server/upcalls.h"
#include "../sockets.h"
#include "../threads.h"

OPERATION(serverInit, kLifecycle) {
  upcalls::Module module(args);
  auto info = args.info();
  admission::Policy policy{args.flag(), args.flag()};
  bool guardsSampler = args.flag();
  bool samplerIsFragile = args.flag();
  auto initialise = [=](pmix_proc_t& self) {
    if (!admission::enforce(policy)) return PMIX_ERR_INVALID_CRED;
    losses::spaceOut();
    pmix_status_t status = LIB(PMIx_server_init)(module.open(), info.data, info.size);
    if (status == PMIX_SUCCESS && guardsSampler) sampler::guard(samplerIsFragile);
    pmix_value_t* name = nullptr;
    if (status == PMIX_SUCCESS && LIB(PMIx_Get)(nullptr, PMIX_PROCID, nullptr, 0, &name) == PMIX_SUCCESS) {
      self = *name->data.proc;
      admission::reserveForHost(self.nspace);
      decode::takeValue(name);
    }
    return status;
  };
  auto finalize = [] {
    // Before 6, libpmix's thread needs a lock for a client's query that finalize holds while it waits for
    // that thread. The first flush sees through the requests that have been read, and the second their
    // answers.
    sockets::ignoreClients();
    answers::flush();
    answers::flush();
    pmix_status_t status = LIB(PMIx_server_finalize)();
    sockets::hangUpOnClients();
    return status;
  };
  // A second hold would have handlers that nothing calls.
  Start acquire = role::acquire(args, {"server", initialise, finalize});
  return [acquire](Ticket ticket) { return role::isActive() ? PMIX_ERR_EXISTS : acquire(ticket); };
}

OPERATION(registerSession, kHere) {
  using Register = pmix_status_t(uint32_t, pmix_info_t*, size_t, pmix_op_cbfunc_t, void*);
  auto session = args.integer<uint32_t>();
  auto info = args.info();
  return [=](Ticket ticket) {
    return LIB_AS(PMIx_server_register_session, Register)(session, info.data, info.size, onStatus, ticket);
  };
}

OPERATION(deregisterSession, kHere) {
  auto session = args.integer<uint32_t>();
  return [=](Ticket ticket) {
    if (!library::symbol("PMIx_server_deregister_session")) return PMIX_ERR_NOT_SUPPORTED;
    LIB_AS(PMIx_server_deregister_session, void(uint32_t, pmix_op_cbfunc_t, void*))
    (session, onStatus, ticket);
    return PMIX_SUCCESS;
  };
}

OPERATION(registerNspace, kHere) {
  char* nspace = args.nspace();
  int localCount = args.integer();
  auto info = args.info();
  return [=](Ticket ticket) {
    admission::reserveForHost(nspace);
    return LIB(PMIx_server_register_nspace)(nspace, localCount, info.data, info.size, onStatus, ticket);
  };
}

// Before 7 a client that is removed before libpmix has seen it go stays in its fence, and later clients hang
// in init (test/upstream/removed-in-fence.c). So its connection is ended first.
static pmix_status_t removeOnceGone(std::string nspace, std::optional<pmix_rank_t> rank,
                                    std::function<void()> remove) {
  if (!admission::hangUpOn(nspace, rank)) {
    remove();
    return PMIX_SUCCESS;
  }
  auto removeLater = [=] {
    auto end = std::chrono::steady_clock::now() + std::chrono::seconds(2);
    while (admission::hangUpOn(nspace, rank) && std::chrono::steady_clock::now() < end)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    if (auto delay = role::delayFinalize(); role::isActive()) remove();
  };
  try {
    threads::runAlone(removeLater);
  } catch (const std::system_error&) {
    return PMIX_ERR_OUT_OF_RESOURCE;
  }
  return PMIX_SUCCESS;
}

OPERATION(deregisterNspace, kHere) {
  char* nspace = args.nspace();
  return [=, inputs = args.arena()](Ticket ticket) {
    admission::release(nspace);
    return removeOnceGone(nspace, std::nullopt, [nspace, ticket, inputs] {
      LIB(PMIx_server_deregister_nspace)(nspace, onStatus, ticket);
    });
  };
}

OPERATION(registerClient, kHere) {
  pmix_proc_t* proc = args.proc();
  auto uid = args.integer<uid_t>();
  auto gid = args.integer<gid_t>();
  return [=](Ticket ticket) {
    if (!admission::reserveForClient(*proc, {uid, gid})) return PMIX_ERR_EXISTS;
    return LIB(PMIx_server_register_client)(proc, uid, gid, nullptr, onStatus, ticket);
  };
}

OPERATION(deregisterClient, kHere) {
  pmix_proc_t* proc = args.proc();
  return [=, inputs = args.arena()](Ticket ticket) {
    admission::release(*proc);
    return removeOnceGone(proc->nspace, proc->rank, [proc, ticket, inputs] {
      LIB(PMIx_server_deregister_client)(proc, onStatus, ticket);
    });
  };
}

OPERATION(registerResources, kHere) {
  auto info = args.info();
  return [=](Ticket ticket) {
    return LIB(PMIx_server_register_resources)(info.data, info.size, onStatus, ticket);
  };
}

OPERATION(deregisterResources, kHere) {
  auto info = args.info();
  return [=](Ticket ticket) {
    return LIB(PMIx_server_deregister_resources)(info.data, info.size, onStatus, ticket);
  };
}

OPERATION(defineProcessSet, kInOrder) {
  auto members = args.procs();
  char* name = args.string();
  return blocking([=] { return LIB(PMIx_server_define_process_set)(members.data, members.size, name); });
}

OPERATION(deleteProcessSet, kInOrder) {
  char* name = args.string();
  return blocking([=] { return LIB(PMIx_server_delete_process_set)(name); });
}

OPERATION(registerAttributes, kInOrder) {
  char* function = args.string();
  char** attributes = args.argv();
  return blocking([=] { return LIB(PMIx_Register_attributes)(function, attributes); });
}

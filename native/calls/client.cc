// The client's life cycle.
#include "../progress.h"
#include "../role.h"
#include "../sockets.h"

OPERATION(clientInit, kLifecycle) {
  auto info = args.info();
  bool allowSingleton = args.flag();
  auto finalize = [] { return LIB(PMIx_Finalize)(nullptr, 0); };
  auto initialise = [=](pmix_proc_t& self) {
    pmix_status_t status = LIB(PMIx_Init)(&self, info.data, info.size);
    // Another library may have connected first, and then the socket is not known.
    if (status == PMIX_SUCCESS && sockets::ofServer() >= 0) progress::allowLending();
    // With no server to reach, libpmix reports the failure but is initialised, as a singleton.
    if (status != PMIX_ERR_UNREACH || !self.nspace[0]) return status;
    if (allowSingleton) return PMIX_SUCCESS;
    finalize();
    return status;
  };
  return role::acquire(args, {"client", initialise, finalize});
}

// Unless `code` is 0, the exit sends that event to the session. The finalize that follows waits for the
// server.
OPERATION(stayUntilExit, kInOrder) {
  pmix_status_t code = args.integer();
  pmix_proc_t* self = args.proc();
  auto info = args.info();
  return blocking([=, inputs = args.arena()] {
    auto notify = [=] {
      // libpmix may read the event after this function has been dropped.
      static auto& kept = *new std::shared_ptr<Arena>;
      kept = inputs;
      LIB(PMIx_Notify_event)(code, self, PMIX_RANGE_SESSION, info.data, info.size, onStatus, nullptr);
    };
    role::stayUntilExit(code ? std::function<void()>(notify) : nullptr);
    return PMIX_SUCCESS;
  });
}

OPERATION(abort, kAlone) {
  int status = args.integer();
  char* message = args.string();
  auto procs = args.procs();
  return blocking([=] { return LIB(PMIx_Abort)(status, message, procs.data, procs.size); });
}

// The client's life cycle.
#include "../role.h"

OPERATION(clientInit, kLifecycle) {
  auto info = args.info();
  bool allowSingleton = args.flag();
  auto finalize = [] { return LIB(PMIx_Finalize)(nullptr, 0); };
  auto initialise = [=](pmix_proc_t& self) {
    pmix_status_t status = LIB(PMIx_Init)(&self, info.data, info.size);
    // With no server to reach, libpmix reports the failure but is initialised, as a singleton.
    if (status != PMIX_ERR_UNREACH || !self.nspace[0]) return status;
    if (allowSingleton) return PMIX_SUCCESS;
    finalize();
    return status;
  };
  return role::acquire(args, {"client", initialise, finalize});
}

OPERATION(abort, kAlone) {
  int status = args.integer();
  char* message = args.string();
  auto procs = args.procs();
  return blocking([=] { return LIB(PMIx_Abort)(status, message, procs.data, procs.size); });
}

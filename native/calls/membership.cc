// Connecting jobs, and entering and leaving groups one process at a time.
#include "../operation.h"

// In order, not here: libpmix collects this process's data before the call returns.
OPERATION(connect, kInOrder) {
  auto procs = args.procs();
  auto info = args.info();
  return [=](Ticket ticket) {
    return LIB(PMIx_Connect_nb)(procs.data, procs.size, info.data, info.size, onStatus, ticket);
  };
}

OPERATION(disconnect, kInOrder) {
  auto procs = args.procs();
  auto info = args.info();
  return [=](Ticket ticket) {
    return LIB(PMIx_Disconnect_nb)(procs.data, procs.size, info.data, info.size, onStatus, ticket);
  };
}

// Alone, since it waits until the server has taken the invitation.
OPERATION(groupInvite, kAlone) {
  char* id = args.nspace();
  auto procs = args.procs();
  auto info = args.info();
  return [=](Ticket ticket) {
    return LIB(PMIx_Group_invite_nb)(id, procs.data, procs.size, info.data, info.size, onInfo, ticket);
  };
}

OPERATION(groupJoin, kInOrder) {
  char* id = args.nspace();
  pmix_proc_t* leader = args.proc();
  auto answer = args.flag() ? PMIX_GROUP_ACCEPT : PMIX_GROUP_DECLINE;
  auto info = args.info();
  return [=](Ticket ticket) {
    return LIB(PMIx_Group_join_nb)(id, leader, answer, info.data, info.size, onInfo, ticket);
  };
}

OPERATION(groupLeave, kHere) {
  char* id = args.nspace();
  auto info = args.info();
  return [=](Ticket ticket) { return LIB(PMIx_Group_leave_nb)(id, info.data, info.size, onStatus, ticket); };
}

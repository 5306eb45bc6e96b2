// The upcall for a tool that wants to attach.
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

#include "answers.h"
#include "upcalls.h"

namespace {

bool hasHungUp(int connection) {
  char next;
  ssize_t size = recv(connection, &next, 1, MSG_PEEK | MSG_DONTWAIT);
  return size == 0 || (size < 0 && errno == ECONNRESET);
}

// The host may give a name that another user has, whose requests would then be taken for this one's.
pmix_proc_t* nameFrom(Args* results, admission::Caller caller) {
  pmix_proc_t* proc = results ? answers::present(results->proc()) : nullptr;
  return proc && admission::reserveForTool(*proc, caller) ? proc : nullptr;
}

void askHost(const pmix_info_t* info, size_t count, admission::User user, answers::Answer answer) {
  answers::ask("toolConnected", Datum::list(upcalls::withTrueUser(info, count, user)), std::move(answer));
}

}  // namespace

void upcalls::toolConnected(pmix_info_t* info, size_t count, pmix_tool_connection_cbfunc_t callback,
                            void* data) {
  admission::Caller caller = admission::latestCaller();
  askHost(info, count, caller.user, [=](pmix_status_t status, Args* results) -> answers::Deliver {
    pmix_proc_t* proc = nameFrom(results, caller);
    return [=](Ticket ticket) {
      static pmix_proc_t none;
      callback(status == PMIX_SUCCESS && !proc ? PMIX_ERR_NO_PERMISSIONS : status, proc ? proc : &none, data);
      answers::releaseLater(ticket);
    };
  });
}

void upcalls::toolConnectedGuarded(pmix_info_t* info, size_t count, pmix_tool_connection_cbfunc_t callback,
                                   void* data) {
  admission::Caller caller = admission::latestCaller();
  askHost(info, count, caller.user, [=](pmix_status_t status, Args* results) -> answers::Deliver {
    pmix_proc_t* proc = nameFrom(results, caller);
    return [=](Ticket ticket) {
      if (status == PMIX_SUCCESS && proc && !hasHungUp(caller.connection)) {
        callback(status, proc, data);
        return answers::releaseLater(ticket);
      }
      // No status is sent first: a tool of these versions would take that for a connection, and hang.
      close(caller.connection);
      complete(ticket, PMIX_SUCCESS);
    };
  });
}

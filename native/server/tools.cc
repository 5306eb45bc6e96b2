// libpmix 4 and 5 crash when they give up on a tool's connection: they unlink a namespace that is on no list.
// So they hear only of tools that are accepted and still there. The others are turned away here.
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "answers.h"
#include "upcalls.h"

namespace {

// The middle of libpmix's record of a pending connection. What comes before depends on how it was built.
struct Pending {
  uint16_t protocol;
  int socket;
  bool needsName;
  uint8_t kind;
  pmix_proc_t proc;
  const pmix_info_t* info;
  size_t count;
};

// The upcall's own arguments mark the place in the record. Without them there, -1.
int socketOf(const void* record, const pmix_info_t* info, size_t count) {
  constexpr size_t kLongestHead = 384;
  for (size_t head = 0; head <= kLongestHead; head += alignof(Pending)) {
    Pending pending;
    memcpy(&pending, static_cast<const char*>(record) + head, sizeof pending);
    if (pending.info == info && pending.count == count) return pending.socket;
  }
  return -1;
}

bool hasHungUp(int socket) {
  char next;
  ssize_t size = recv(socket, &next, 1, MSG_PEEK | MSG_DONTWAIT);
  return size == 0 || (size < 0 && errno == ECONNRESET);
}

}  // namespace

void upcalls::toolConnectedGuarded(pmix_info_t* info, size_t count, pmix_tool_connection_cbfunc_t callback,
                                   void* data) {
  int socket = socketOf(data, info, count);
  auto answer = [=](pmix_status_t status, Args* results) -> answers::Deliver {
    answers::Deliver accept = answers::withProc(callback, data)(status, results);
    return [=](Ticket ticket) {
      if (status == PMIX_SUCCESS && !hasHungUp(socket)) return accept(ticket);
      // No status is sent first: a tool of these versions would take that for a connection, and hang.
      if (socket >= 0) close(socket);
      complete(ticket, PMIX_SUCCESS);
    };
  };
  answers::ask("toolConnected", Datum::list(decode::info(info, count)), answer);
}

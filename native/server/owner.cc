#include "owner.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

namespace owner {
namespace {

class Socket {
 public:
  Socket(int family, int type, int protocol = 0)
      : descriptor_(socket(family, type | SOCK_CLOEXEC, protocol)) {}
  Socket(const Socket&) = delete;
  ~Socket() {
    if (descriptor_ >= 0) close(descriptor_);
  }
  operator int() const { return descriptor_; }

 private:
  int descriptor_;
};

// The port is at the same place in both families.
union Address {
  sockaddr_in6 v6;
  sockaddr_in v4;
  sockaddr any;
};

// `endOf` is getsockname or getpeername. On failure the family is AF_UNSPEC.
Address addressOf(int (*endOf)(int, sockaddr*, socklen_t*), int descriptor) {
  Address address{};
  socklen_t size = sizeof address;
  endOf(descriptor, &address.any, &size);
  return address;
}

void copyHost(const Address& address, void* to) {
  if (address.any.sa_family == AF_INET) {
    memcpy(to, &address.v4.sin_addr, sizeof address.v4.sin_addr);
  } else {
    memcpy(to, &address.v6.sin6_addr, sizeof address.v6.sin6_addr);
  }
}

// The state has to be given: the kernel falls back on a listener at that address, and calls a closed socket
// root's.
std::optional<uid_t> lookUp(const Address& own, const Address& peer, int state) {
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } question{};
  question.header = {sizeof question, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST, 0, 0};
  question.body.sdiag_family = own.any.sa_family;
  question.body.sdiag_protocol = IPPROTO_TCP;
  inet_diag_sockid& id = question.body.id;
  id.idiag_sport = own.v4.sin_port;
  id.idiag_dport = peer.v4.sin_port;
  copyHost(own, id.idiag_src);
  copyHost(peer, id.idiag_dst);
  id.idiag_if = own.any.sa_family == AF_INET6 ? own.v6.sin6_scope_id : 0;
  id.idiag_cookie[0] = id.idiag_cookie[1] = INET_DIAG_NOCOOKIE;

  struct {
    nlmsghdr header;
    inet_diag_msg body;
  } answer{};
  Socket kernel(AF_NETLINK, SOCK_DGRAM, NETLINK_SOCK_DIAG);
  if (send(kernel, &question, sizeof question, 0) != sizeof question) return std::nullopt;
  if (recv(kernel, &answer, sizeof answer, MSG_DONTWAIT) != sizeof answer) return std::nullopt;
  if (answer.header.nlmsg_type != SOCK_DIAG_BY_FAMILY || answer.body.idiag_state != state)
    return std::nullopt;
  // The socket may have been closed while the kernel was describing it.
  if (answer.body.idiag_inode == 0) return std::nullopt;
  return answer.body.idiag_uid;
}

unsigned long numberIn(const char* path, const char* format, unsigned long otherwise) {
  FILE* file = fopen(path, "re");
  if (!file) return otherwise;
  unsigned long number;
  bool isRead = fscanf(file, format, &number) == 1;
  fclose(file);
  return isRead ? number : otherwise;
}

// A user namespace gives one id to all users that it does not map.
bool standsForOthersToo(uid_t user) {
  constexpr unsigned long kAllUsers = 4294967295;
  if (user != numberIn("/proc/sys/kernel/overflowuid", "%lu", 65534)) return false;
  return access("/proc/self/uid_map", F_OK) == 0 &&
         numberIn("/proc/self/uid_map", "%*u %*u %lu", 0) != kAllUsers;
}

}  // namespace

std::optional<uid_t> ofFarEnd(int connection) {
  return lookUp(addressOf(getpeername, connection), addressOf(getsockname, connection), TCP_ESTABLISHED);
}

bool isElsewhere(int connection) {
  Address far = addressOf(getpeername, connection);
  far.v4.sin_port = 0;
  Socket probe(far.any.sa_family, SOCK_DGRAM);
  return bind(probe, &far.any, sizeof far) != 0 && errno == EADDRNOTAVAIL;
}

bool canBeTold() {
  if (standsForOthersToo(geteuid())) return false;
  Address loopback{};
  loopback.v4.sin_family = AF_INET;
  loopback.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  Socket probe(AF_INET, SOCK_STREAM);
  // Without a loopback interface there is nothing to try it on, and libpmix has its own complaint.
  if (bind(probe, &loopback.any, sizeof loopback.v4) != 0 || listen(probe, 1) != 0) return true;
  return lookUp(addressOf(getsockname, probe), loopback, TCP_LISTEN) == geteuid();
}

}  // namespace owner

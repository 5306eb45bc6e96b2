#include "sockets.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <linux/tcp.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <map>
#include <mutex>
#include <vector>

#include "imports.h"

namespace sockets {
namespace {

struct Adopted {
  Kind kind;
  // A descriptor's number is soon used again, and its inode is not.
  ino_t inode;
};

std::atomic<int> toServer{-1};

// Never destroyed: libpmix's thread can outlive static destructors.
std::mutex& mutex = *new std::mutex;
auto& adopted = *new std::map<int, Adopted>;

ino_t inodeOf(int descriptor) {
  struct stat status {};
  return fstat(descriptor, &status) == 0 ? status.st_ino : 0;
}

void turnOn(int descriptor, int name) {
  int on = 1;
  setsockopt(descriptor, IPPROTO_TCP, name, &on, sizeof on);
}

// The descriptors stay libpmix's, which may yet close them.
std::vector<int> stillOpen(Kind kind) {
  std::vector<int> found;
  std::lock_guard lock(mutex);
  for (const auto& [descriptor, socket] : adopted) {
    if (socket.kind == kind && inodeOf(descriptor) == socket.inode) found.push_back(descriptor);
  }
  return found;
}

// libpmix answers a new connection's greeting with blocking calls.
bool isGreeted(int descriptor) { return fcntl(descriptor, F_GETFL) & O_NONBLOCK; }

bool leadsTo(int descriptor, const std::string& wantedHost, const std::string& wantedPort) {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  char host[NI_MAXHOST], port[NI_MAXSERV];
  constexpr int kNumeric = NI_NUMERICHOST | NI_NUMERICSERV;
  return getpeername(descriptor, address, &size) == 0 &&
         getnameinfo(address, size, host, sizeof host, port, sizeof port, kNumeric) == 0 &&
         host == wantedHost && port == wantedPort;
}

int connectAndAdopt(int descriptor, const sockaddr* address, socklen_t size) {
  int result = connect(descriptor, address, size);
  int error = errno;
  // libpmix 7 connects without blocking.
  if (result == 0 || error == EINPROGRESS) adopt(descriptor, kToServer);
  errno = error;
  return result;
}

}  // namespace

void watchConnects() { [[maybe_unused]] static bool done = imports::redirect("connect", connectAndAdopt); }

void adopt(int descriptor, Kind kind) {
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  turnOn(descriptor, TCP_NODELAY);
  if (kind == kToServer) toServer = descriptor;
  std::lock_guard lock(mutex);
  adopted[descriptor] = {kind, inodeOf(descriptor)};
}

bool isFromClient(int descriptor) {
  std::lock_guard lock(mutex);
  auto entry = adopted.find(descriptor);
  return entry != adopted.end() && entry->second.kind == kFromClient &&
         entry->second.inode == inodeOf(descriptor);
}

bool hangUpOnClient(int descriptor) {
  std::lock_guard lock(mutex);
  auto entry = adopted.find(descriptor);
  if (entry == adopted.end() || entry->second.kind != kFromClient) return false;
  // libpmix may close the descriptor at any moment, and its number is soon another socket's.
  int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) return errno != EBADF;
  bool isOpen = inodeOf(copy) == entry->second.inode;
  // libpmix 4 frees its record of the client twice when it cannot answer the greeting.
  if (isOpen && isGreeted(copy)) shutdown(copy, SHUT_RDWR);
  close(copy);
  return isOpen;
}

std::optional<Traffic> trafficToClient(int descriptor) {
  tcp_info info{};
  socklen_t size = sizeof info;
  int waiting = 0;
  if (!isFromClient(descriptor) || getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &size) != 0 ||
      ioctl(descriptor, SIOCOUTQNSD, &waiting) != 0)
    return std::nullopt;
  return Traffic{info.tcpi_bytes_acked, waiting};
}

int ofServer() { return toServer; }

void acknowledge() {
  if (int descriptor = toServer; descriptor >= 0) turnOn(descriptor, TCP_QUICKACK);
}

bool areClosed() { return toServer >= 0 && stillOpen(kToServer).empty(); }

void ignoreClients() {
  // A socket counts as readable only from this many bytes on.
  int threshold = INT_MAX;
  for (int descriptor : stillOpen(kFromClient)) {
    // The read of a greeting would never wake.
    if (!isGreeted(descriptor)) continue;
    setsockopt(descriptor, SOL_SOCKET, SO_RCVLOWAT, &threshold, sizeof threshold);
  }
}

void hangUpOnClients() {
  for (Kind kind : {kListening, kFromClient}) {
    for (int descriptor : stillOpen(kind)) shutdown(descriptor, SHUT_RDWR);
  }
}

void hangUpOnServer(const std::string& host, const std::string& port) {
  for (int descriptor : stillOpen(kToServer)) {
    if (leadsTo(descriptor, host, port)) shutdown(descriptor, SHUT_RDWR);
  }
}

void forget() {
  toServer = -1;
  std::lock_guard lock(mutex);
  adopted.clear();
}

}  // namespace sockets

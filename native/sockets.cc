#include "sockets.h"

#include <dirent.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace sockets {
namespace {

std::atomic<int> toServer{-1};

// A descriptor's number is soon used again, and its inode is not. Never destroyed, like the threads that use
// it.
std::mutex& mutex = *new std::mutex;
auto& inodes = *new std::map<int, ino_t>;

ino_t inodeOf(int descriptor) {
  struct stat status {};
  return fstat(descriptor, &status) == 0 ? status.st_ino : 0;
}

int option(int descriptor, int name) {
  int value = -1;
  socklen_t size = sizeof value;
  getsockopt(descriptor, SOL_SOCKET, name, &value, &size);
  return value;
}

void turnOn(int descriptor, int name) {
  int on = 1;
  setsockopt(descriptor, IPPROTO_TCP, name, &on, sizeof on);
}

// `endOf` is getsockname or getpeername. The descriptors stay libpmix's, which may yet close them.
std::vector<int> endingAt(int (*endOf)(int, sockaddr*, socklen_t*), const std::string& hostAndPort) {
  std::vector<int> found;
  for (int descriptor : list()) {
    sockaddr_storage storage{};
    auto* address = reinterpret_cast<sockaddr*>(&storage);
    socklen_t size = sizeof storage;
    char host[NI_MAXHOST], port[NI_MAXSERV];
    constexpr int kNumeric = NI_NUMERICHOST | NI_NUMERICSERV;
    if (endOf(descriptor, address, &size) != 0) continue;
    if (getnameinfo(address, size, host, sizeof host, port, sizeof port, kNumeric) != 0) continue;
    if (std::string(host) + ":" + port == hostAndPort) found.push_back(descriptor);
  }
  return found;
}

std::vector<int> ofServer(const std::string& uri) {
  size_t slashes = uri.rfind("//");
  return slashes == std::string::npos ? std::vector<int>{} : endingAt(getsockname, uri.substr(slashes + 2));
}

}  // namespace

std::vector<int> list() {
  std::vector<int> found;
  std::unique_ptr<DIR, int (*)(DIR*)> descriptors(opendir("/proc/self/fd"), closedir);
  while (const dirent* entry = descriptors ? readdir(descriptors.get()) : nullptr) {
    int descriptor = 0;
    for (const char* digit = entry->d_name; *digit >= '0'; digit++)
      descriptor = descriptor * 10 + *digit - '0';
    int family = descriptor > 2 ? option(descriptor, SO_DOMAIN) : -1;
    if (family == AF_INET || family == AF_INET6) found.push_back(descriptor);
  }
  return found;
}

void closeOnExec() {
  for (int descriptor : list()) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

void adoptNewerThan(const std::vector<int>& earlier) {
  for (int descriptor : list()) {
    if (std::count(earlier.begin(), earlier.end(), descriptor)) continue;
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    turnOn(descriptor, TCP_NODELAY);
    if (option(descriptor, SO_ACCEPTCONN)) continue;
    toServer = descriptor;
    std::lock_guard lock(mutex);
    inodes[descriptor] = inodeOf(descriptor);
  }
}

void acknowledge() {
  if (int descriptor = toServer; descriptor >= 0) turnOn(descriptor, TCP_QUICKACK);
}

bool areClosed() {
  std::lock_guard lock(mutex);
  auto isOpen = [](const auto& entry) { return inodeOf(entry.first) == entry.second; };
  return !inodes.empty() && std::none_of(inodes.begin(), inodes.end(), isOpen);
}

void ignoreClients(const std::string& uri) {
  // A socket counts as readable only from this many bytes on.
  int threshold = INT_MAX;
  for (int descriptor : ofServer(uri)) {
    // libpmix reads a new connection's greeting with a blocking call, which would never wake.
    if (option(descriptor, SO_ACCEPTCONN) || !(fcntl(descriptor, F_GETFL) & O_NONBLOCK)) continue;
    setsockopt(descriptor, SOL_SOCKET, SO_RCVLOWAT, &threshold, sizeof threshold);
  }
}

void hangUpOnClients(const std::string& uri) {
  for (int descriptor : ofServer(uri)) shutdown(descriptor, SHUT_RDWR);
}

void hangUpOnServer(const std::string& host, const std::string& port) {
  for (int descriptor : endingAt(getpeername, host + ":" + port)) shutdown(descriptor, SHUT_RDWR);
}

void forget() {
  toServer = -1;
  std::lock_guard lock(mutex);
  inodes.clear();
}

}  // namespace sockets

#include "connections.h"

#include <dirent.h>
#include <netdb.h>
#include <sys/socket.h>

#include <cstdlib>
#include <memory>

namespace connections {
namespace {

// As it ends a URI, such as "//127.0.0.1:4000". Empty for anything but an internet socket.
std::string localAddress(int descriptor) {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  char host[NI_MAXHOST], port[NI_MAXSERV];
  if (getsockname(descriptor, address, &size) != 0) return "";
  if (storage.ss_family != AF_INET && storage.ss_family != AF_INET6) return "";
  if (getnameinfo(address, size, host, sizeof host, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV))
    return "";
  return std::string("//") + host + ":" + port;
}

}  // namespace

void hangUp(const std::string& uri) {
  size_t start = uri.rfind("//");
  std::unique_ptr<DIR, int (*)(DIR*)> descriptors(opendir("/proc/self/fd"), closedir);
  if (start == std::string::npos || !descriptors) return;
  while (const dirent* entry = readdir(descriptors.get())) {
    int descriptor = atoi(entry->d_name);
    // The descriptor stays libpmix's, which may yet close it.
    if (localAddress(descriptor) == uri.substr(start)) shutdown(descriptor, SHUT_RDWR);
  }
}

}  // namespace connections

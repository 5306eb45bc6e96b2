#include "library.h"

#include <dlfcn.h>

#include <cstdlib>
#include <mutex>
#include <stdexcept>
#include <vector>

// Never destroyed: a worker can outlive static destructors.
Library& ucx = *new Library{};

namespace {

// UCX reads these while it is being loaded, and has no other way to take them.
constexpr const char* kSettings[][2] = {
    // V8 catches a WebAssembly access out of bounds as SIGSEGV, and SIGHUP is the program's.
    {"UCX_ERROR_SIGNALS", ""},
    {"UCX_DEBUG_SIGNO", "0"},
    // The memory hooks rewrite the code of mmap and munmap, which V8's other threads may be running.
    {"UCX_MEM_EVENTS", "no"},
    // UCX logs to the job's standard output, also for a peer's end, which the calls report themselves.
    {"UCX_LOG_LEVEL", "fatal"},
    {"UCX_VFS_ENABLE", "no"},
};

// The user's own values win, and child processes inherit none of ours.
void* openWithSettings(const std::string& name) {
  std::vector<const char*> added;
  for (auto [variable, value] : kSettings) {
    if (!getenv(variable) && setenv(variable, value, 0) == 0) added.push_back(variable);
  }
  void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  for (const char* variable : added) unsetenv(variable);
  if (!handle) throw std::runtime_error(dlerror());
  return handle;
}

}  // namespace

void loadLibrary(const std::string& name) {
  static auto& mutex = *new std::mutex;
  std::lock_guard lock(mutex);
  if (!ucx.version.empty()) return;
  void* handle = openWithSettings(name);
  Library found{};
#define X(function)                                                                      \
  found.function = reinterpret_cast<decltype(found.function)>(dlsym(handle, #function)); \
  if (!found.function) throw std::runtime_error(name + " lacks " #function);
  UCX_FUNCTIONS(X)
#undef X
  unsigned major = 0, minor = 0, release = 0;
  found.ucp_get_version(&major, &minor, &release);
  found.version = std::to_string(major) + "." + std::to_string(minor) + "." + std::to_string(release);
  // Earlier ones cannot be told to survive the end of a peer on shared memory.
  if (major == 1 && minor < 12) throw std::runtime_error("UCX " + found.version + " is older than 1.12");
  Dl_info place{};
  found.path = dladdr(reinterpret_cast<void*>(found.ucp_get_version), &place) ? place.dli_fname : name;
  ucx = found;
}

void check(ucs_status_t status, const char* call) {
  if (status != UCS_OK) throw std::runtime_error(std::string(call) + ": " + ucx.ucs_status_string(status));
}

#include "library.h"

#include <dlfcn.h>
#include <pwd.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <stdexcept>

namespace library {
namespace {

std::mutex loading;
std::atomic<void*> handle{nullptr};

Loaded describe(void* opened) {
  void* getVersion = dlsym(opened, "PMIx_Get_version");
  Dl_info file;
  if (!getVersion || !dladdr(getVersion, &file)) throw std::runtime_error("it is not a PMIx library");
  return {file.dli_fname, reinterpret_cast<const char* (*)()>(getVersion)()};
}

void requireSupported(const std::string& version) {
  unsigned major = 0, minor = 0;
  sscanf(version.c_str(), "%*[^0-9]%u.%u", &major, &minor);
  if (major < 4 || (major == 4 && minor < 2)) {
    throw std::runtime_error("it is " + version + ", and 4.2 or later is needed");
  }
}

// libpmix 4 to 6 crash at init for a uid with no passwd entry and no HOME (test/upstream/no-home.c). It loads
// plugins from ~/.pmix, so the folder is one that only root could make. A worker's process.env would not do.
void ensureHome() {
  if (getenv("HOME")) return;
  passwd entry, *found = nullptr;
  char strings[16384];
  getpwuid_r(geteuid(), &entry, strings, sizeof strings, &found);
  if (!found) setenv("HOME", "/nonexistent", 0);
}

}  // namespace

Loaded load(const std::string& name) {
  std::lock_guard lock(loading);
  if (handle) return describe(handle);
  void* opened = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!opened) throw std::runtime_error(dlerror());
  try {
    Loaded found = describe(opened);
    requireSupported(found.version);
    ensureHome();
    handle = opened;
    return found;
  } catch (...) {
    dlclose(opened);
    throw;
  }
}

std::optional<Loaded> loaded() {
  if (!handle) return std::nullopt;
  return describe(handle);
}

bool isLoaded() { return handle != nullptr; }

void* symbol(const char* name) { return handle ? dlsym(handle, name) : nullptr; }

}  // namespace library

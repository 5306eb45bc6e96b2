// libpmix takes one role per process. Handles on any JS thread hold it, and the last one finalizes it.
#pragma once

#include <chrono>
#include <functional>
#include <shared_mutex>
#include <string>

#include "operation.h"

namespace role {

struct Definition {
  const char* name;
  // Runs for the first hold only. PMIX_SUCCESS means that libpmix is initialised.
  std::function<pmix_status_t(pmix_proc_t& self)> initialise;
  std::function<pmix_status_t()> finalize;
};

// The Start of a kLifecycle operation that adds a hold for the calling thread and completes with
// [self, generation]. Each initialisation has a new generation. Another active role gives PMIX_ERR_EXISTS.
Start acquire(Args& args, Definition definition);

// Whether a handle is open.
bool isActive();

// Also true while a role stays until exit.
bool isInitialised();

// Has the active role outlast its last hold, until the process exits or takes another role. The last
// `beforeExit` given then runs before it is finalized. For the ordered thread.
void stayUntilExit(std::function<void()> beforeExit);

// For a thread that calls into libpmix: take this, then ask isActive. No finalize starts while it is held.
[[nodiscard]] std::shared_lock<std::shared_mutex> delayFinalize();

// [name of the active role or null, names of the roles that have been finalized]
Datum describe();

// Gives up the holds of one channel, or with null all of them for an exit. It waits only briefly for libpmix,
// and for operations of kComputing on top of that.
void releaseAll(const Channel* channel);

// Runs after each finalize, to drop what referred to the library's state. For static initialisers.
struct AfterFinalize {
  explicit AfterFinalize(void (*forget)());
};

}  // namespace role

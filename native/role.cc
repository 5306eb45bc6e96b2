#include "role.h"

#include <atomic>
#include <cstdlib>
#include <future>
#include <mutex>
#include <set>
#include <system_error>

#include "requests.h"
#include "sockets.h"
#include "threads.h"

namespace role {
namespace {

// Changed only on the ordered thread. The mutex guards the names, which JS threads read.
struct State {
  std::mutex mutex;
  std::shared_mutex callers;
  const char* name = nullptr;
  std::set<std::string> finalized;
  std::function<pmix_status_t()> finalize;
  bool mayStay = false;
  std::function<void()> beforeExit;
  std::multiset<const Channel*> holds;
  pmix_proc_t self{};
  unsigned generation = 0;
};

// Never destroyed: the ordered thread can outlive static destructors.
State& state = *new State;
std::atomic<bool> active{false};
std::atomic<bool> idle{false};

// Longer than libpmix's own two-second wait for the server to acknowledge a finalize.
constexpr std::chrono::milliseconds kFinalizePatience(2500);

// An exit gives up even on computing calls, because some need libpmix's thread and that can be stuck.
constexpr std::chrono::seconds kComputingPatience(60);
using Clock = std::chrono::steady_clock;
// In the past unless a finalize waits for such calls.
std::atomic<Clock::time_point> awaitsCallersUntil{Clock::time_point()};

std::vector<void (*)()>& forgetters() {
  static auto& all = *new std::vector<void (*)()>;
  return all;
}

pmix_status_t initialise(const Definition& definition) {
  state.self = {};
  sockets::watchConnects();
  pmix_status_t status = definition.initialise(state.self);
  if (status != PMIX_SUCCESS) return status;
  state.finalize = definition.finalize;
  state.generation++;
  std::lock_guard lock(state.mutex);
  state.name = definition.name;
  active = true;
  return PMIX_SUCCESS;
}

// For the JS threads and the operations of kComputing that found the role active.
void awaitCallers() {
  awaitsCallersUntil = Clock::now() + kComputingPatience;
  std::unique_lock(state.callers).unlock();
  awaitsCallersUntil = Clock::time_point();
}

pmix_status_t finalize() {
  active = false;
  idle = false;
  state.mayStay = false;
  state.beforeExit = nullptr;
  awaitCallers();
  requests::abandon(nullptr);
  awaitOperations(std::chrono::seconds(1));
  // Those of kAlone may never return. This lets them reach the place in libpmix where they wait for peers.
  threads::awaitLoneTasks(std::chrono::milliseconds(100));
  pmix_status_t status = state.finalize();
  sockets::forget();
  requests::forgetAll();
  for (auto forget : forgetters()) forget();
  // Finalize calls no pending callback.
  failPendingOperations(PMIX_ERR_INIT);
  std::lock_guard lock(state.mutex);
  state.finalized.insert(state.name);
  state.name = nullptr;
  return status;
}

pmix_status_t endIfUnheld(bool mayStay) {
  if (!active || !state.holds.empty()) return PMIX_SUCCESS;
  if (!mayStay || !state.mayStay) return finalize();
  idle = true;
  awaitCallers();
  awaitOperations(std::chrono::seconds(1));
  dismissCallers(PMIX_ERR_INIT);
  return PMIX_SUCCESS;
}

}  // namespace

Start acquire(Args& args, Definition definition) {
  return blocking([definition, channel = args.channel()]() -> Result {
    bool isOtherRole = active && std::string(state.name) != definition.name;
    if (idle && (isOtherRole || sockets::areClosed())) {
      finalize();
    } else if (isOtherRole) {
      return PMIX_ERR_EXISTS;
    }
    idle = false;
    if (pmix_status_t status = active ? PMIX_SUCCESS : initialise(definition)) return status;
    state.holds.insert(channel.get());
    return {PMIX_SUCCESS, Datum::list(decode::proc(&state.self), Datum::number(state.generation))};
  });
}

OPERATION(release, kLifecycle) {
  return blocking([channel = args.channel(), mayStay = args.flag()] {
    auto hold = state.holds.find(channel.get());
    if (hold == state.holds.end()) return PMIX_ERR_INIT;
    state.holds.erase(hold);
    return endIfUnheld(mayStay);
  });
}

bool isActive() { return active && !idle; }

bool isInitialised() { return active; }

void stayUntilExit(std::function<void()> beforeExit) {
  // JavaScript sees no exit where only workers have loaded the package.
  [[maybe_unused]] static int registered = std::atexit([] {
    if (idle) releaseAll(nullptr);
  });
  state.mayStay = true;
  if (beforeExit) state.beforeExit = std::move(beforeExit);
}

std::shared_lock<std::shared_mutex> delayFinalize() { return std::shared_lock(state.callers); }

Datum describe() {
  std::lock_guard lock(state.mutex);
  Datum::List finalized;
  for (const std::string& name : state.finalized) finalized.push_back(Datum::string(name));
  return Datum::list(Datum::string(idle ? nullptr : state.name), std::move(finalized));
}

void releaseAll(const Channel* channel) {
  auto done = std::make_shared<std::promise<void>>();
  auto finished = done->get_future();
  auto release = [channel, done] {
    bool mayStay = false;
    if (channel) {
      // Only the end of the connection takes back a collective that the worker has left open.
      mayStay = state.holds.erase(channel) == 0 || !hasPendingOperations(channel);
    } else {
      state.holds.clear();
      if (state.beforeExit) state.beforeExit();
    }
    endIfUnheld(mayStay);
    done->set_value();
  };
  try {
    threads::runInOrder(release);
  } catch (const std::system_error&) {
    // Without that thread no role has begun.
    return;
  }
  constexpr std::chrono::milliseconds step(50);
  auto patience = kFinalizePatience;
  while (patience.count() > 0 && finished.wait_for(step) != std::future_status::ready) {
    if (Clock::now() >= awaitsCallersUntil.load()) patience -= step;
  }
}

AfterFinalize::AfterFinalize(void (*forget)()) { forgetters().push_back(forget); }

}  // namespace role

#include "role.h"

#include <atomic>
#include <future>
#include <mutex>
#include <set>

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
  std::multiset<const Channel*> holds;
  pmix_proc_t self{};
  unsigned generation = 0;
};

// Never destroyed: the ordered thread can outlive static destructors.
State& state = *new State;
std::atomic<bool> active{false};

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

pmix_status_t finalizeIfUnheld() {
  if (!active || !state.holds.empty()) return PMIX_SUCCESS;
  active = false;
  // Waits for the JS threads and the operations of kComputing that found the role active.
  awaitsCallersUntil = Clock::now() + kComputingPatience;
  std::unique_lock(state.callers).unlock();
  awaitsCallersUntil = Clock::time_point();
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

}  // namespace

Start acquire(Args& args, Definition definition) {
  return blocking([definition, channel = args.channel()]() -> Result {
    if (active && std::string(state.name) != definition.name) return PMIX_ERR_EXISTS;
    if (pmix_status_t status = active ? PMIX_SUCCESS : initialise(definition)) return status;
    state.holds.insert(channel.get());
    return {PMIX_SUCCESS, Datum::list(decode::proc(&state.self), Datum::number(state.generation))};
  });
}

OPERATION(release, kLifecycle) {
  return blocking([channel = args.channel()] {
    auto hold = state.holds.find(channel.get());
    if (hold == state.holds.end()) return PMIX_ERR_INIT;
    state.holds.erase(hold);
    return finalizeIfUnheld();
  });
}

bool isActive() { return active; }

std::shared_lock<std::shared_mutex> delayFinalize() { return std::shared_lock(state.callers); }

Datum describe() {
  std::lock_guard lock(state.mutex);
  Datum::List finalized;
  for (const std::string& name : state.finalized) finalized.push_back(Datum::string(name));
  return Datum::list(Datum::string(state.name), std::move(finalized));
}

void releaseAll(const Channel* channel, std::chrono::milliseconds patience) {
  auto done = std::make_shared<std::promise<void>>();
  auto finished = done->get_future();
  threads::runInOrder([channel, done] {
    if (channel) {
      state.holds.erase(channel);
    } else {
      state.holds.clear();
    }
    finalizeIfUnheld();
    done->set_value();
  });
  constexpr std::chrono::milliseconds step(50);
  while (patience.count() > 0 && finished.wait_for(step) != std::future_status::ready) {
    if (Clock::now() >= awaitsCallersUntil.load()) patience -= step;
  }
}

AfterFinalize::AfterFinalize(void (*forget)()) { forgetters().push_back(forget); }

}  // namespace role

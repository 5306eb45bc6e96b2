#include "progress.h"

#include <dlfcn.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "imports.h"
#include "role.h"

namespace progress {
namespace {

// libevent's types and flags.
struct Base;
struct Event;
constexpr int kOnce = 1, kNonBlocking = 2;

constexpr std::chrono::milliseconds kLoan(2);

// Never destroyed: libpmix's thread can outlive static destructors.
std::mutex& mutex = *new std::mutex;
auto& givenBack = *new std::condition_variable;
// Held for a pass of the loop, from the one that lends it until it is back.
auto& passing = *new std::timed_mutex;
std::atomic<std::thread::id> holder;
std::atomic<bool> isAllowed, isInUse;
Base* lent = nullptr;

// On a thread of libpmix, the loop that it is in.
thread_local Base* own = nullptr;
thread_local bool isLending = false;
// On the borrower, the flags for the pass that it has asked for.
thread_local int borrowedPass = 0;

const role::AfterFinalize forbid([] { isAllowed = false; });

int pass(Base* base, int flags) { return LIB_AS(event_base_loop, int(Base*, int))(base, flags); }

void awaitReturn(Base* base) {
  passing.unlock();
  std::unique_lock lock(mutex);
  auto isBack = [] { return holder == std::thread::id(); };
  isInUse = false;
  while (!givenBack.wait_for(lock, kLoan, isBack) && isInUse.exchange(false)) continue;
  holder = std::thread::id();
  lock.unlock();
  // A flood of messages must not keep the borrower in its pass.
  while (!passing.try_lock_for(kLoan)) LIB_AS(event_base_loopbreak, int(Base*))(base);
  lent = nullptr;
  passing.unlock();
}

int loop(Base* base, int flags) {
  // Monitors have loops of their own. If one of those has been lent, PMIx_Progress names another.
  if (borrowedPass) return base == lent ? pass(base, borrowedPass) : 0;
  own = base;
  int result = pass(base, flags);
  own = nullptr;
  if (std::exchange(isLending, false)) awaitReturn(base);
  return result;
}

void recall() {
  std::unique_lock lock(mutex);
  holder = std::thread::id();
  lock.unlock();
  givenBack.notify_one();
}

void activate(Event* event, int reason, short calls) {
  LIB_AS(event_active, void(Event*, int, short))(event, reason, calls);
  if (!own && holder != std::thread::id() && !isBorrowed()) recall();
}

// One that the process has loaded for all comes before the one that libpmix links to.
bool usesOwnLibevent() {
  void* global = dlsym(RTLD_DEFAULT, "event_base_loop");
  return !global || global == library::symbol("event_base_loop");
}

bool runWith(int flags) {
  if (!isBorrowed()) return false;
  // The pass that lends the loop may have more to do.
  std::unique_lock lock(passing, kLoan);
  if (!lock || !isBorrowed()) return false;
  isInUse = true;
  borrowedPass = flags;
  // Through libpmix, which has to know the thread that it runs on.
  LIB_AS(PMIx_Progress, void())();
  borrowedPass = 0;
  return true;
}

}  // namespace

void allowLending() {
  // A libpmix with libev, or with libevent built in, has no such imports.
  static bool isRedirected = usesOwnLibevent() && imports::redirect("event_active", activate) &&
                             imports::redirect("event_base_loop", loop);
  isAllowed = isRedirected;
}

void lendTo(std::thread::id borrower) {
  if (!own || isLending || !isAllowed || !passing.try_lock()) return;
  if (lent) return passing.unlock();
  lent = own;
  isLending = true;
  holder = borrower;
}

bool isBorrowed() { return holder == std::this_thread::get_id(); }

bool run() { return runWith(kNonBlocking); }

bool runOnce() { return runWith(kOnce | kNonBlocking); }

void giveBack() {
  if (isBorrowed()) recall();
}

}  // namespace progress

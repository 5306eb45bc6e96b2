#include "operation.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <stdexcept>
#include <system_error>
#include <unordered_map>

#include "role.h"
#include "sockets.h"
#include "threads.h"

namespace {

struct Pending {
  Listener caller;
  std::shared_ptr<Arena> inputs;
  Lane lane;
};

// Never destroyed: libpmix's thread can outlive static destructors.
std::mutex& mutex = *new std::mutex;
auto& pending = *new std::unordered_map<Ticket, Pending>;
auto& awaitedCompleted = *new std::condition_variable;
uintptr_t lastTicket = 0;

std::vector<const Operation*>& operations() {
  static std::vector<const Operation*> all;
  return all;
}

Ticket issueTicket(Pending call) {
  std::lock_guard lock(mutex);
  Ticket ticket = reinterpret_cast<Ticket>(++lastTicket);
  pending.emplace(ticket, std::move(call));
  return ticket;
}

bool isPending(Ticket ticket) {
  std::lock_guard lock(mutex);
  return pending.count(ticket);
}

void run(const Start& start, Ticket ticket, Lane lane) {
  pmix_status_t status = PMIX_ERR_INIT;
  try {
    bool mayRun = lane == kLifecycle || (lane == kAnswer ? role::isInitialised() : role::isActive());
    if (mayRun) status = start(ticket);
  } catch (const std::bad_alloc&) {
    status = PMIX_ERR_NOMEM;
  }
  if (status != PMIX_SUCCESS) complete(ticket, status);
}

void startOperation(const Napi::CallbackInfo& call) {
  const Operation& operation = *static_cast<const Operation*>(call.Data());
  if (!library::isLoaded()) throw std::logic_error("libpmix is not loaded");
  Args args(call, channelOf(call.Env()));
  Listener caller = args.listener();
  Start start = operation.prepare(args);
  Lane lane = operation.lane;
  Ticket ticket = issueTicket({std::move(caller), args.arena(), lane});
  if (lane == kHere || lane == kAnswer || lane == kAwaited) {
    auto delay = role::delayFinalize();
    return run(start, ticket, lane);
  }

  // The task holds the inputs too: a thread can still be inside libpmix when its ticket is failed.
  threads::Task task = [start = std::move(start), inputs = args.arena(), ticket, lane] {
    std::shared_lock<std::shared_mutex> delay;
    if (lane == kComputing) delay = role::delayFinalize();
    if (isPending(ticket)) run(start, ticket, lane);
  };
  try {
    auto queue = lane == kAlone       ? threads::runAlone
                 : lane == kComputing ? threads::runComputing
                                      : threads::runInOrder;
    queue(std::move(task));
  } catch (const std::system_error&) {
    complete(ticket, PMIX_ERR_OUT_OF_RESOURCE);
  }
}

}  // namespace

Operation::Operation(const char* operationName, Lane operationLane, Start (*readArguments)(Args&))
    : name(operationName), lane(operationLane), prepare(readArguments) {
  operations().push_back(this);
}

void complete(Ticket ticket, Result result) {
  std::unique_lock lock(mutex);
  auto entry = pending.extract(ticket);
  bool othersWait = !pending.empty();
  lock.unlock();
  if (!entry) return;
  if (othersWait) sockets::acknowledge();
  Pending& call = entry.mapped();
  if (call.lane == kAwaited) awaitedCompleted.notify_all();
  pmix_status_t status = result.status == PMIX_OPERATION_SUCCEEDED ? PMIX_SUCCESS : result.status;
  call.caller.channel->post({call.caller.target, status, std::move(result.payload), std::move(call.inputs)});
}

bool hasPendingOperations(const Channel* channel) {
  auto isTheirs = [=](const auto& entry) { return entry.second.caller.channel.get() == channel; };
  std::lock_guard lock(mutex);
  return std::any_of(pending.begin(), pending.end(), isTheirs);
}

void awaitOperations(std::chrono::milliseconds patience) {
  auto isAwaited = [](const auto& entry) { return entry.second.lane == kAwaited; };
  std::unique_lock lock(mutex);
  awaitedCompleted.wait_for(lock, patience,
                            [&] { return std::none_of(pending.begin(), pending.end(), isAwaited); });
}

void failPendingOperations(pmix_status_t status) {
  std::vector<Ticket> tickets;
  {
    std::lock_guard lock(mutex);
    for (const auto& [ticket, call] : pending) {
      if (call.lane != kLifecycle) tickets.push_back(ticket);
    }
  }
  for (Ticket ticket : tickets) complete(ticket, status);
}

void dismissCallers(pmix_status_t status) {
  std::lock_guard lock(mutex);
  for (const auto& [ticket, call] : pending) {
    if (call.lane != kLifecycle) call.caller.channel->post({call.caller.target, status, Datum(), nullptr});
  }
}

void onStatus(pmix_status_t status, Ticket ticket) { complete(ticket, status); }

void onStatusBeforeEvents(pmix_status_t status, Ticket ticket) {
  sockets::acknowledge();
  complete(ticket, status);
}

void onInfo(pmix_status_t status, pmix_info_t* info, size_t count, Ticket ticket,
            pmix_release_cbfunc_t release, void* releaseData) {
  Datum results = decode::info(info, count);
  if (release) release(releaseData);
  complete(ticket, {status, std::move(results)});
}

Napi::Object exportOperations(Napi::Env env) {
  auto exported = Napi::Object::New(env);
  for (const Operation* operation : operations()) {
    exported.Set(operation->name, Napi::Function::New<startOperation>(env, operation->name,
                                                                      const_cast<Operation*>(operation)));
  }
  return exported;
}

const std::shared_ptr<Channel>& channelOf(Napi::Env env) {
  auto* channel = env.GetInstanceData<std::shared_ptr<Channel>>();
  if (!channel) throw std::logic_error("the addon's queue is not open");
  return *channel;
}

// Receiving other processes' output, and sending them input.
#include <atomic>
#include <map>
#include <mutex>
#include <set>

#include "../role.h"

namespace {

// Never destroyed: libpmix's thread can outlive static destructors.
std::mutex& mutex = *new std::mutex;
auto& listeners = *new std::map<size_t, Listener>;
// A server can send output before it has answered the pull, and so before the handler's id is known.
auto& early = *new std::multimap<size_t, Datum>;

const role::AfterFinalize forgetListeners([] {
  std::lock_guard lock(mutex);
  listeners.clear();
  early.clear();
});

// The output that JS has not taken yet, as while a terminal holds its thread up. Streams have their own
// limits.
std::atomic<size_t> untaken = 0;
constexpr size_t kMostUntaken = 256 << 20, kChunkOverhead = 512;
// The handlers that have been told of a loss since their last output.
auto& overrun = *new std::set<size_t>;

void post(size_t handlerId, const Listener& listener, Datum chunk, size_t size) {
  if (untaken > kMostUntaken) {
    if (overrun.insert(handlerId).second) listener.post(PMIX_ERR_OUT_OF_RESOURCE, {});
    return;
  }
  overrun.erase(handlerId);
  auto receipt = std::make_shared<Arena>();
  untaken += size + kChunkOverhead;
  receipt->defer([size] { untaken -= size + kChunkOverhead; });
  listener.channel->post({listener.target, PMIX_SUCCESS, std::move(chunk), std::move(receipt)});
}

void onOutput(size_t handlerId, pmix_iof_channel_t channel, pmix_proc_t* source, pmix_byte_object_t* data,
              pmix_info_t*, size_t) {
  if (!data || !data->size) return;
  Datum chunk =
      Datum::list(decode::proc(source), Datum::number(channel), Datum::bytes(data->bytes, data->size));
  std::lock_guard lock(mutex);
  auto entry = listeners.find(handlerId);
  if (entry == listeners.end()) {
    early.emplace(handlerId, std::move(chunk));
  } else {
    post(handlerId, entry->second, std::move(chunk), data->size);
  }
}

struct Pull {
  Listener listener;
  Ticket ticket;
};

struct Deregistration {
  size_t handlerId;
  Ticket ticket;
};

// The next pull gets the same id, and would take what arrived meanwhile for its own early output.
void onDeregistered(pmix_status_t status, void* data) {
  auto [handlerId, ticket] = *static_cast<Deregistration*>(data);
  {
    std::lock_guard lock(mutex);
    early.erase(handlerId);
  }
  onStatus(status, ticket);
}

}  // namespace

OPERATION(iofPull, kInOrder) {
  auto* pull = args.arena()->make<Pull>();
  pull->listener = args.listener();
  auto procs = args.procs();
  auto channels = args.integer<pmix_iof_channel_t>();
  auto info = args.info();
  auto onPulled = [](pmix_status_t status, size_t handlerId, void* data) {
    auto [listener, ticket] = *static_cast<Pull*>(data);
    if (status == PMIX_SUCCESS) {
      std::lock_guard lock(mutex);
      listeners[handlerId] = listener;
      overrun.erase(handlerId);
      while (auto chunk = early.extract(handlerId)) listener.post(PMIX_SUCCESS, std::move(chunk.mapped()));
    }
    complete(ticket, {status, Datum::number(static_cast<double>(handlerId))});
  };
  return [=](Ticket ticket) {
    pull->ticket = ticket;
    return LIB(PMIx_IOF_pull)(procs.data, procs.size, info.data, info.size, channels, onOutput, onPulled,
                              pull);
  };
}

OPERATION(iofDeregister, kInOrder) {
  auto handlerId = args.integer<size_t>();
  auto* deregistration = args.arena()->zeroed<Deregistration>();
  return [=](Ticket ticket) {
    {
      std::lock_guard lock(mutex);
      if (!listeners.erase(handlerId)) return PMIX_ERR_NOT_FOUND;
    }
    *deregistration = {handlerId, ticket};
    return LIB(PMIx_IOF_deregister)(handlerId, nullptr, 0, onDeregistered, deregistration);
  };
}

// Handler 0 is libpmix's own. No server answers for it, so this does not wait.
OPERATION(iofDeregisterDefault, kInOrder) {
  return blocking([] { return LIB(PMIx_IOF_deregister)(0, nullptr, 0, onStatus, nullptr); });
}

OPERATION(iofPush, kHere) {
  auto targets = args.procs();
  pmix_byte_object_t* data = args.bytes();
  auto info = args.info();
  return [=](Ticket ticket) {
    return LIB(PMIx_IOF_push)(targets.data, targets.size, data, info.data, info.size, onStatus, ticket);
  };
}

// Sending events, and handing the ones that arrive to JS, which completes them.
#include <map>
#include <mutex>

#include "../requests.h"
#include "../role.h"
#include "../sockets.h"

namespace {

struct Event {
  size_t handlerId;
  pmix_status_t code;
  // [source, info, results of earlier handlers]
  Datum content;
  pmix_event_notification_cbfunc_fn_t finish;
  void* finishData;
};

struct Handler {
  Listener listener;
  size_t unfinished = 0;
  bool leaving = false;
};

// Never destroyed: libpmix's thread can outlive static destructors.
std::mutex& mutex = *new std::mutex;
auto& handlers = *new std::map<size_t, std::shared_ptr<Handler>>;
// A handler can be called before its registration has reported its id.
auto& early = *new std::vector<Event>;

const role::AfterFinalize forgetHandlers([] {
  std::lock_guard lock(mutex);
  handlers.clear();
  early.clear();
});

void deliver(Event event) {
  std::unique_lock lock(mutex);
  auto entry = handlers.find(event.handlerId);
  if (entry == handlers.end()) return early.push_back(std::move(event));
  std::shared_ptr<Handler> handler = entry->second;
  // The deregistration is ahead in libpmix's queue, and finishing after it would use freed memory.
  if (handler->leaving) return;
  handler->unfinished++;
  lock.unlock();

  auto finish = [handler, call = event.finish, data = event.finishData](
                    pmix_status_t status, Span<pmix_info_t> results, Ticket ticket) {
    if (call) call(status, results.data, results.size, results.size ? onStatus : nullptr, ticket, data);
    std::lock_guard finished(mutex);
    handler->unfinished--;
    return call && results.size ? PMIX_SUCCESS : PMIX_OPERATION_SUCCEEDED;
  };
  auto reply = [finish](Args& args) -> Start {
    pmix_status_t status = args.integer();
    auto results = args.info();
    return [=](Ticket ticket) { return finish(status, results, ticket); };
  };
  requests::send(handler->listener, event.code, std::move(event.content),
                 {reply, [finish] {
                    finish(PMIX_EVENT_NO_ACTION_TAKEN, {nullptr, 0}, nullptr);
                  }});
}

void onEvent(size_t handlerId, pmix_status_t code, const pmix_proc_t* source, pmix_info_t* info, size_t count,
             pmix_info_t* results, size_t resultCount, pmix_event_notification_cbfunc_fn_t finish,
             void* finishData) {
  sockets::acknowledge();
  Datum content =
      Datum::list(decode::proc(source), decode::info(info, count), decode::info(results, resultCount));
  deliver({handlerId, code, std::move(content), finish, finishData});
}

struct Registration {
  Listener listener;
  Ticket ticket;
};

void onRegistered(pmix_status_t status, size_t handlerId, void* data) {
  auto [listener, ticket] = *static_cast<Registration*>(data);
  sockets::acknowledge();
  std::vector<Event> waiting;
  if (status == PMIX_SUCCESS) {
    std::lock_guard lock(mutex);
    handlers[handlerId] = std::make_shared<Handler>(Handler{listener});
    waiting.swap(early);
  }
  complete(ticket, {status, Datum::number(static_cast<double>(handlerId))});
  for (Event& event : waiting) deliver(std::move(event));
}

}  // namespace

OPERATION(notifyEvent, kHere) {
  pmix_status_t code = args.integer();
  pmix_proc_t* source = args.proc();
  auto range = args.integer<pmix_data_range_t>();
  auto info = args.info();
  return [=](Ticket ticket) {
    return LIB(PMIx_Notify_event)(code, source, range, info.data, info.size, onStatusBeforeEvents, ticket);
  };
}

OPERATION(registerEventHandler, kHere) {
  auto* registration = args.arena()->make<Registration>();
  registration->listener = args.listener();
  auto codes = args.array<pmix_status_t>(PMIX_STATUS);
  auto info = args.info();
  return [=](Ticket ticket) {
    registration->ticket = ticket;
    return LIB(PMIx_Register_event_handler)(codes.data, codes.size, info.data, info.size, onEvent,
                                            onRegistered, registration);
  };
}

// PMIX_ERR_WOULD_BLOCK while an event is unfinished: libpmix would use the freed handler to finish it.
OPERATION(deregisterEventHandler, kHere) {
  auto handlerId = args.integer<size_t>();
  return [=](Ticket ticket) {
    {
      std::lock_guard lock(mutex);
      auto entry = handlers.find(handlerId);
      if (entry == handlers.end()) return PMIX_ERR_NOT_FOUND;
      if (entry->second->unfinished) return PMIX_ERR_WOULD_BLOCK;
      *entry->second = {{}, 0, true};
    }
    return LIB(PMIx_Deregister_event_handler)(handlerId, onStatus, ticket);
  };
}

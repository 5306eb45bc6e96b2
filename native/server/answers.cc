#include "answers.h"

#include <mutex>

namespace answers {
namespace {

struct Host {
  Listener listener;
  bool onLibraryThread;
};

// Never destroyed: libpmix's thread can outlive static destructors.
std::mutex& mutex = *new std::mutex;
Host& current = *new Host{};

Host host() {
  std::lock_guard lock(mutex);
  return current;
}

// Registering no resources does nothing but call back on libpmix's thread, after what is queued there.
pmix_status_t afterQueuedWork(pmix_op_cbfunc_t callback, void* data) {
  return LIB(PMIx_server_register_resources)(nullptr, 0, callback, data);
}

pmix_status_t deliver(Deliver delivery, Ticket ticket, bool onLibraryThread) {
  if (!onLibraryThread) {
    delivery(ticket);
    return PMIX_SUCCESS;
  }
  using Task = std::pair<Deliver, Ticket>;
  auto run = [](pmix_status_t, void* data) {
    std::unique_ptr<Task> task(static_cast<Task*>(data));
    task->first(task->second);
  };
  auto* task = new Task(std::move(delivery), ticket);
  pmix_status_t status = afterQueuedWork(run, task);
  if (status != PMIX_SUCCESS) delete task;
  return status;
}

void release(Ticket ticket) { complete(ticket, PMIX_SUCCESS); }

Span<pmix_info_t> infoOf(Args* results) { return results ? results->info() : Span<pmix_info_t>{}; }

}  // namespace

void open(Listener listener, bool onLibraryThread) {
  std::lock_guard lock(mutex);
  current = {std::move(listener), onLibraryThread};
}

void flush() {
  // An answer takes up to three turns: to reach the thread, to be packed, and to be released.
  for (int turn = 0; turn < 3; turn++) afterQueuedWork(nullptr, nullptr);
}

void releaseLater(Ticket ticket) {
  if (afterQueuedWork(onStatus, ticket) != PMIX_SUCCESS) release(ticket);
}

pmix_status_t ask(const char* handler, Datum arguments, Answer answer) {
  Host to = host();
  auto reply = [answer, shift = to.onLibraryThread](Args& args) -> Start {
    pmix_status_t status = args.integer();
    Deliver delivery = answer(status, args.flag() ? &args : nullptr);
    return [=](Ticket ticket) { return deliver(delivery, ticket, shift); };
  };
  auto abandon = [answer] { deliver(answer(PMIX_ERR_LOST_CONNECTION, nullptr), nullptr, true); };
  requests::send(to.listener, PMIX_SUCCESS, Datum::list(Datum::string(handler), std::move(arguments)),
                 {reply, abandon});
  return PMIX_SUCCESS;
}

Answer withStatus(pmix_op_cbfunc_t callback, void* data) {
  return [=](pmix_status_t status, Args*) -> Deliver {
    return [=](Ticket ticket) {
      if (callback) callback(status, data);
      release(ticket);
    };
  };
}

Answer withInfo(pmix_info_cbfunc_t callback, void* data) {
  if (!callback) return withStatus(nullptr, nullptr);
  return [=](pmix_status_t status, Args* results) -> Deliver {
    auto info = infoOf(results);
    return [=](Ticket ticket) { callback(status, info.data, info.size, data, release, ticket); };
  };
}

Answer withBytes(pmix_modex_cbfunc_t callback, void* data) {
  if (!callback) return withStatus(nullptr, nullptr);
  return [=](pmix_status_t status, Args* results) -> Deliver {
    pmix_byte_object_t bytes = results ? *present(results->bytes()) : pmix_byte_object_t{};
    return [=](Ticket ticket) { callback(status, bytes.bytes, bytes.size, data, release, ticket); };
  };
}

Answer withPublished(pmix_lookup_cbfunc_t callback, void* data) {
  return [=](pmix_status_t status, Args* results) -> Deliver {
    auto found = results ? results->array<pmix_pdata_t>(PMIX_PDATA) : Span<pmix_pdata_t>{};
    return [=](Ticket ticket) {
      if (callback) callback(status, found.data, found.size, data);
      releaseLater(ticket);
    };
  };
}

Answer withNspace(pmix_spawn_cbfunc_t callback, void* data) {
  return [=](pmix_status_t status, Args* results) -> Deliver {
    static pmix_nspace_t none;
    char* nspace = results ? present(results->nspace()) : none;
    return [=](Ticket ticket) {
      if (callback) callback(status, nspace, data);
      releaseLater(ticket);
    };
  };
}

Answer withCredential(pmix_credential_cbfunc_t callback, void* data) {
  return [=](pmix_status_t status, Args* results) -> Deliver {
    // libpmix 6 copies the credential of a refusal too.
    static pmix_byte_object_t none;
    pmix_byte_object_t* credential = results ? present(results->bytes()) : &none;
    auto info = infoOf(results);
    return [=](Ticket ticket) {
      if (callback) callback(status, credential, info.data, info.size, data);
      releaseLater(ticket);
    };
  };
}

Answer withValidation(pmix_validation_cbfunc_t callback, void* data) {
  return [=](pmix_status_t status, Args* results) -> Deliver {
    auto info = infoOf(results);
    return [=](Ticket ticket) {
      if (callback) callback(status, info.data, info.size, data);
      releaseLater(ticket);
    };
  };
}

Answer unlessLate(std::chrono::seconds timeout, Answer answer) {
  // libpmix counts from the start of its current turn, and takes a turn to act on an answer.
  constexpr std::chrono::milliseconds kMargin(250);
  auto deadline = std::chrono::steady_clock::now() + timeout - kMargin;
  return [=](pmix_status_t status, Args* results) -> Deliver {
    return [deadline, delivery = answer(status, results)](Ticket ticket) {
      std::chrono::steady_clock::now() < deadline ? delivery(ticket) : release(ticket);
    };
  };
}

}  // namespace answers

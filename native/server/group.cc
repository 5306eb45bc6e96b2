// The group upcall. One answer releases every local caller of a group and frees what the other upcalls were
// given, so the upcalls for one id form a round, which is answered once.
#include <atomic>
#include <cstring>
#include <map>
#include <mutex>

#include "../role.h"
#include "answers.h"
#include "upcalls.h"

namespace {

struct Round {
  std::string id;
  uint64_t number;
  // What the first upcall was given.
  pmix_info_cbfunc_t callback;
  void* data;
  std::atomic<bool> answered{false};
  Ticket ticket = nullptr;
};

// Never destroyed: libpmix's thread can outlive static destructors.
std::mutex& mutex = *new std::mutex;
auto& rounds = *new std::map<std::string, std::shared_ptr<Round>>;
uint64_t lastNumber = 0;

const role::AfterFinalize forgetRounds([] {
  std::lock_guard lock(mutex);
  rounds.clear();
});

// Null where the host has nothing to add: the answer is on its way, or libpmix 5 raises a destruct again.
std::shared_ptr<Round> join(const char* id, pmix_info_cbfunc_t callback, void* data) {
  std::lock_guard lock(mutex);
  std::shared_ptr<Round>& round = rounds[id];
  if (round) return round->answered || round->data == data ? nullptr : round;
  round.reset(new Round{id, ++lastNumber, callback, data});
  return round;
}

// Runs on libpmix's thread once it has released the callers, so a later upcall starts a new round.
void endRound(void* number) {
  std::unique_lock lock(mutex);
  for (auto entry = rounds.begin(); entry != rounds.end(); ++entry) {
    if (entry->second->number != reinterpret_cast<uintptr_t>(number)) continue;
    Ticket ticket = entry->second->ticket;
    rounds.erase(entry);
    lock.unlock();
    return complete(ticket, PMIX_SUCCESS);
  }
}

// libpmix 4 and 5 free the members' data in an answer, and leave a null pointer in its place.
void lendForFreeing(pmix_byte_object_t& blob, Arena& arena) {
  void* copy = malloc(blob.size);
  if (!copy) throw std::bad_alloc();
  blob.bytes = static_cast<char*>(memcpy(copy, blob.bytes, blob.size));
  arena.defer([&blob] { free(blob.bytes); });
}

Span<pmix_info_t> readResults(Args& args) {
  auto info = args.info();
  for (pmix_info_t* entry = info.data; entry != info.data + info.size; entry++) {
    if (entry->value.type == PMIX_BYTE_OBJECT && entry->value.data.bo.size &&
        !strcmp(entry->key, PMIX_GROUP_ENDPT_DATA)) {
      lendForFreeing(entry->value.data.bo, *args.arena());
    }
  }
  return info;
}

answers::Answer onceFor(std::shared_ptr<Round> round) {
  return [round](pmix_status_t status, Args* results) -> answers::Deliver {
    auto info = results && !round->answered ? readResults(*results) : Span<pmix_info_t>{};
    if (round->answered.exchange(true)) return [](Ticket ticket) { complete(ticket, PMIX_SUCCESS); };
    return [=](Ticket ticket) {
      round->ticket = ticket;
      round->callback(status, info.data, info.size, round->data, endRound,
                      reinterpret_cast<void*>(round->number));
    };
  };
}

}  // namespace

pmix_status_t upcalls::group(pmix_group_operation_t operation, char id[], const pmix_proc_t procs[],
                             size_t procCount, const pmix_info_t info[], size_t count,
                             pmix_info_cbfunc_t callback, void* data) {
  // A cancellation has no caller of its own to release.
  bool hasCallers = operation == PMIX_GROUP_CONSTRUCT || operation == PMIX_GROUP_DESTRUCT;
  std::shared_ptr<Round> round = hasCallers ? join(id, callback, data) : nullptr;
  if (hasCallers && !round) return PMIX_SUCCESS;
  Datum request = Datum::list(decode::info(info, count), Datum(), decode::procs(procs, procCount),
                              Datum::number(operation), Datum::string(id),
                              round ? Datum::number(static_cast<double>(round->number)) : Datum());
  return answers::ask("group", std::move(request),
                      round ? onceFor(round) : answers::withInfo(callback, data));
}

// Gets of which libpmix has only one at a time for each process. The order is kept here, for all JS threads.
#include <cstring>
#include <list>
#include <mutex>

#include "../group_list.h"
#include "../role.h"

namespace {

struct Get {
  Ticket ticket;
  const pmix_proc_t* proc;
  const char* key;
  Span<pmix_info_t> info;
  bool coversJob;

  bool overlaps(const Get& other) const {
    return !strcmp(proc->nspace, other.proc->nspace) &&
           (coversJob || other.coversJob || proc->rank == other.proc->rank);
  }
};

// Never destroyed: libpmix's thread can outlive static destructors.
std::mutex& mutex = *new std::mutex;
auto& running = *new std::list<Get>;
auto& waiting = *new std::list<Get>;

const role::AfterFinalize forgetGets([] {
  std::lock_guard lock(mutex);
  running.clear();
  waiting.clear();
});

bool mayStart(const Get& get) {
  for (const Get& other : running) {
    if (other.overlaps(get)) return false;
  }
  return true;
}

void onValue(pmix_status_t status, pmix_value_t* value, Ticket ticket);

void finish(Ticket ticket, Result result) {
  std::unique_lock lock(mutex);
  running.remove_if([=](const Get& get) { return get.ticket == ticket; });
  lock.unlock();
  complete(ticket, std::move(result));
}

void startThoseThatMay() {
  std::unique_lock lock(mutex);
  for (auto next = waiting.begin(); next != waiting.end() && role::isActive();) {
    if (!mayStart(*next)) {
      ++next;
      continue;
    }
    Get get = *next;
    running.splice(running.end(), waiting, next);
    lock.unlock();
    pmix_status_t status = groupList::get<onValue>(get.proc, get.key, get.info, get.ticket);
    if (status != PMIX_SUCCESS) finish(get.ticket, status);
    lock.lock();
    next = waiting.begin();
  }
}

void onValue(pmix_status_t status, pmix_value_t* value, Ticket ticket) {
  finish(ticket, {status, status == PMIX_SUCCESS ? decode::takeValue(value) : Datum()});
  startThoseThatMay();
}

}  // namespace

OPERATION(getInTurn, kHere) {
  Get get{nullptr, args.proc(), args.key(), args.info(), args.flag()};
  if (!get.proc) throw std::invalid_argument("the get needs a process");
  get.coversJob |= get.proc->rank > PMIX_RANK_VALID;
  return [get](Ticket ticket) {
    std::unique_lock lock(mutex);
    waiting.emplace_back(get).ticket = ticket;
    lock.unlock();
    startThoseThatMay();
    return PMIX_SUCCESS;
  };
}

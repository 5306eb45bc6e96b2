#include "group_list.h"

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "imports.h"
#include "role.h"

namespace groupList {
namespace {

// In case a searching thread waits for the one that is held up.
constexpr std::chrono::seconds kPatience(1);

// Never destroyed: libpmix's thread can outlive static destructors.
auto& searches = *new std::shared_timed_mutex;
std::mutex& mutex = *new std::mutex;
auto& destructing = *new std::map<Ticket, std::string>;
std::atomic<bool> isGuarded, isDestructing;
thread_local std::shared_lock<std::shared_timed_mutex>* endsAtFree = nullptr;

bool isIdOfDestructed(void* block) {
  size_t size = malloc_usable_size(block);
  std::lock_guard lock(mutex);
  return std::any_of(destructing.begin(), destructing.end(), [=](const auto& entry) {
    const std::string& id = entry.second;
    return id.size() < size && !memcmp(block, id.c_str(), id.size() + 1);
  });
}

void freeAfterSearches(void* block) {
  if (endsAtFree) std::exchange(endsAtFree, nullptr)->unlock();
  if (isDestructing && isIdOfDestructed(block) && searches.try_lock_for(kPatience)) searches.unlock();
  if (!answeredGets::keeps(block)) free(block);
}

void forget(Ticket ticket) {
  std::lock_guard lock(mutex);
  destructing.erase(ticket);
  isDestructing = !destructing.empty();
}

void onDestructed(pmix_status_t status, Ticket ticket) {
  forget(ticket);
  complete(ticket, status);
}

const role::AfterFinalize forgetAll([] {
  std::lock_guard lock(mutex);
  destructing.clear();
  isDestructing = false;
});

}  // namespace

Search::Search(End end) {
  if (!isGuarded) return;
  lock_ = std::shared_lock(searches);
  if (end == kAtFirstFree) endsAtFree = &lock_;
}

Search::~Search() { endsAtFree = nullptr; }

pmix_status_t destruct(const char* id, Span<pmix_info_t> info, Ticket ticket) {
  std::unique_lock lock(mutex);
  destructing.emplace(ticket, id);
  isDestructing = true;
  lock.unlock();
  Search search(Search::kAtReturn);
  pmix_status_t status = LIB(PMIx_Group_destruct_nb)(id, info.data, info.size, onDestructed, ticket);
  if (status != PMIX_SUCCESS) forget(ticket);
  return status;
}

OPERATION(guardFrees, kHere) {
  return blocking([] {
    static bool isRedirected = imports::redirect("free", freeAfterSearches);
    isGuarded = isRedirected;
    return PMIX_SUCCESS;
  });
}

}  // namespace groupList

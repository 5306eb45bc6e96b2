#include "requests.h"

#include <map>
#include <mutex>
#include <optional>

namespace requests {
namespace {

struct Open {
  const Channel* channel;
  Request request;
};

// Never destroyed: libpmix's thread can outlive static destructors.
std::mutex& mutex = *new std::mutex;
auto& open = *new std::map<uint64_t, Open>;
uint64_t lastId = 0;

std::optional<Request> find(uint64_t id) {
  std::lock_guard lock(mutex);
  auto entry = open.find(id);
  if (entry == open.end()) return std::nullopt;
  return entry->second.request;
}

// True for the one caller that may answer.
bool claim(uint64_t id) {
  std::lock_guard lock(mutex);
  return open.erase(id);
}

}  // namespace

void send(const Listener& listener, pmix_status_t status, Datum payload, Request request) {
  std::unique_lock lock(mutex);
  uint64_t id = ++lastId;
  open.emplace(id, Open{listener.channel.get(), request});
  lock.unlock();
  Datum message = Datum::list(Datum::number(static_cast<double>(id)), std::move(payload));
  if (!listener.post(status, std::move(message)) && claim(id)) request.abandon();
}

void abandon(const Channel* channel) {
  std::vector<Request> abandoned;
  {
    std::lock_guard lock(mutex);
    for (auto entry = open.begin(); entry != open.end();) {
      if (channel && entry->second.channel != channel) {
        ++entry;
        continue;
      }
      abandoned.push_back(std::move(entry->second.request));
      entry = open.erase(entry);
    }
  }
  for (Request& request : abandoned) request.abandon();
}

void forgetAll() {
  std::lock_guard lock(mutex);
  open.clear();
}

// A reply whose arguments are refused leaves the request open.
OPERATION(reply, kAnswer) {
  auto id = args.integer<uint64_t>();
  std::optional<Request> request = find(id);
  Start answer = request ? request->reply(args) : nullptr;
  return [=](Ticket ticket) { return answer && claim(id) ? answer(ticket) : PMIX_ERR_NOT_FOUND; };
}

}  // namespace requests

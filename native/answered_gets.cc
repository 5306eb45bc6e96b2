#include "answered_gets.h"

#include <atomic>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <utility>

#include "role.h"

namespace answeredGets {
namespace {

struct Kept {
  void* block;
  // The last answer that can come in the same pass over the list.
  int64_t lastAnswer;
};

// Never destroyed: libpmix's thread can outlive static destructors.
std::mutex& mutex = *new std::mutex;
auto& kept = *new std::deque<Kept>;
std::atomic<int64_t> started, answered;
thread_local bool hasJustAnswered = false;

const role::AfterFinalize forgetAll([] {
  std::lock_guard lock(mutex);
  for (const Kept& one : kept) free(one.block);
  kept.clear();
  started = answered = 0;
});

}  // namespace

void noteStart() { started++; }

void noteRefusal() { started--; }

void noteAnswer() {
  answered++;
  hasJustAnswered = true;
}

bool keeps(void* block) {
  if (!std::exchange(hasJustAnswered, false)) return false;
  std::lock_guard lock(mutex);
  for (; !kept.empty() && kept.front().lastAnswer < answered; kept.pop_front()) free(kept.front().block);
  kept.push_back({block, started});
  return true;
}

}  // namespace answeredGets

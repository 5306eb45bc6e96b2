#include "threads.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace threads {
namespace {

class Pool {
 public:
  explicit Pool(size_t maxThreads) : maxThreads_(maxThreads) {}

  void run(Task task) {
    std::unique_lock lock(mutex_);
    if (tasks_.size() + running_ >= threads_ && threads_ < maxThreads_) {
      std::thread([this] { work(); }).detach();
      threads_++;
    }
    tasks_.push_back(std::move(task));
    lock.unlock();
    added_.notify_one();
  }

  void awaitIdle(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex_);
    finished_.wait_for(lock, patience, [this] { return tasks_.empty() && !running_; });
  }

 private:
  static constexpr size_t kIdleThreadsKept = 2;

  void work() {
    std::unique_lock lock(mutex_);
    while (!tasks_.empty() || threads_ - running_ <= kIdleThreadsKept) {
      added_.wait(lock, [this] { return !tasks_.empty(); });
      Task task = std::move(tasks_.front());
      tasks_.pop_front();
      running_++;
      lock.unlock();
      task();
      task = nullptr;
      lock.lock();
      running_--;
      finished_.notify_all();
    }
    threads_--;
  }

  const size_t maxThreads_;
  std::mutex mutex_;
  std::condition_variable added_, finished_;
  std::deque<Task> tasks_;
  size_t threads_ = 0, running_ = 0;
};

// Never destroyed: their threads outlive static destructors.
Pool& ordered = *new Pool(1);
Pool& lone = *new Pool(SIZE_MAX);
Pool& computing = *new Pool(4);

}  // namespace

void runInOrder(Task task) { ordered.run(std::move(task)); }
void runAlone(Task task) { lone.run(std::move(task)); }
void runComputing(Task task) { computing.run(std::move(task)); }
void awaitLoneTasks(std::chrono::milliseconds patience) { lone.awaitIdle(patience); }

bool canStart(size_t count) {
  std::mutex gate;
  std::vector<long> ids(count);
  std::vector<std::thread> started;
  try {
    std::lock_guard closed(gate);
    for (long& id : ids) {
      started.emplace_back([&gate, &id] {
        id = syscall(SYS_gettid);
        std::lock_guard passing(gate);
      });
    }
  } catch (const std::system_error&) {
  }
  for (size_t index = 0; index < started.size(); index++) {
    started[index].join();
    // A thread counts against the limit for a moment after that.
    while (syscall(SYS_tgkill, getpid(), ids[index], 0) == 0) std::this_thread::yield();
  }
  return started.size() == count;
}

}  // namespace threads

#include "channel.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <system_error>
#include <utility>

#include "progress.h"
#include "sockets.h"

Channel::Channel(Napi::Env env, Napi::Function wake) : arrived_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (arrived_ < 0) throw std::system_error(errno, std::generic_category(), "eventfd");
  NAPI_THROW_IF_FAILED_VOID(
      env, napi_create_threadsafe_function(env, wake, nullptr, Napi::String::New(env, "pmix"), 0, 1, nullptr,
                                           nullptr, nullptr, nullptr, &wake_));
  keepAlive(env, false);
}

Channel::~Channel() { ::close(arrived_); }

bool Channel::post(Message message) {
  std::unique_lock lock(mutex_);
  if (!wake_) return false;
  messages_.push_back(std::move(message));
  if (messages_.size() > 1) return true;
  if (!takerWaits_) {
    napi_call_threadsafe_function(wake_, nullptr, napi_tsfn_nonblocking);
  } else if (std::this_thread::get_id() != taker_) {
    // A thread that has been served on the spot is likely to call again.
    progress::lendTo(taker_);
    lock.unlock();
    eventfd_write(arrived_, 1);
  }
  return true;
}

std::vector<Message> Channel::take(std::chrono::microseconds patience) {
  auto lock = awaitMessage(patience);
  return std::exchange(messages_, {});
}

bool Channel::takeSuccess(double target, std::chrono::microseconds patience) {
  auto lock = awaitMessage(patience);
  bool isThere = !messages_.empty() && messages_[0].target == target && messages_[0].status == PMIX_SUCCESS;
  if (isThere) messages_.erase(messages_.begin());
  if (!messages_.empty()) napi_call_threadsafe_function(wake_, nullptr, napi_tsfn_nonblocking);
  return isThere;
}

std::unique_lock<std::mutex> Channel::awaitMessage(std::chrono::microseconds patience) {
  std::unique_lock lock(mutex_);
  if (messages_.empty() && patience.count() > 0) {
    takerWaits_ = true;
    lock.unlock();
    sleep(patience);
    lock.lock();
    takerWaits_ = false;
  }
  return lock;
}

bool Channel::isEmpty() {
  std::lock_guard lock(mutex_);
  return messages_.empty();
}

void Channel::sleep(std::chrono::nanoseconds patience) {
  const auto end = std::chrono::steady_clock::now() + patience;
  for (;;) {
    bool hasLoop = progress::run();
    std::chrono::nanoseconds left = end - std::chrono::steady_clock::now();
    if (!isEmpty() || left.count() <= 0) return;
    pollfd watched[] = {{arrived_, POLLIN, 0}, {hasLoop ? sockets::ofServer() : -1, POLLIN, 0}};
    timespec timeout{left.count() / 1'000'000'000, left.count() % 1'000'000'000};
    ppoll(watched, 2, &timeout, nullptr);
    eventfd_t count;
    if (watched[0].revents) eventfd_read(arrived_, &count);
    if (!isEmpty()) return;
  }
}

void Channel::keepAlive(Napi::Env env, bool alive) {
  if (wake_) (alive ? napi_ref_threadsafe_function : napi_unref_threadsafe_function)(env, wake_);
}

void Channel::close() {
  std::lock_guard lock(mutex_);
  wake_ = nullptr;
  messages_.clear();
}

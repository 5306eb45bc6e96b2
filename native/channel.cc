#include "channel.h"

#include <utility>

Channel::Channel(Napi::Env env, Napi::Function wake) {
  NAPI_THROW_IF_FAILED_VOID(
      env, napi_create_threadsafe_function(env, wake, nullptr, Napi::String::New(env, "pmix"), 0, 1, nullptr,
                                           nullptr, nullptr, nullptr, &wake_));
  keepAlive(env, false);
}

bool Channel::post(Message message) {
  std::unique_lock lock(mutex_);
  if (!wake_) return false;
  messages_.push_back(std::move(message));
  if (messages_.size() > 1) return true;
  if (takerWaits_) {
    lock.unlock();
    arrived_.notify_one();
  } else {
    napi_call_threadsafe_function(wake_, nullptr, napi_tsfn_nonblocking);
  }
  return true;
}

std::vector<Message> Channel::take(std::chrono::microseconds patience) {
  std::unique_lock lock(mutex_);
  if (messages_.empty() && patience.count() > 0) {
    takerWaits_ = true;
    arrived_.wait_for(lock, patience, [this] { return !messages_.empty(); });
    takerWaits_ = false;
  }
  return std::exchange(messages_, {});
}

void Channel::keepAlive(Napi::Env env, bool alive) {
  if (wake_) (alive ? napi_ref_threadsafe_function : napi_unref_threadsafe_function)(env, wake_);
}

void Channel::close() {
  std::lock_guard lock(mutex_);
  wake_ = nullptr;
  messages_.clear();
}

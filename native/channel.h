// The queue to one JS thread. Completions, events and upcalls share it, and posting never waits for JS.
#pragma once

#include <napi.h>

#include <chrono>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "abi.h"
#include "arena.h"
#include "datum.h"

struct Message {
  double target;
  pmix_status_t status;
  Datum payload;
  // A finished call's inputs ride along, so that they outlive libpmix's callback.
  std::shared_ptr<Arena> inputs;
};

class Channel {
 public:
  // `wake` is called on the JS thread when there is something to take.
  Channel(Napi::Env env, Napi::Function wake);
  ~Channel();

  // False once the JS thread has ended.
  bool post(Message message);

  // The rest is for the JS thread.
  std::vector<Message> take(std::chrono::microseconds patience);
  // Takes the first message only if it is a success for `target`.
  bool takeSuccess(double target, std::chrono::microseconds patience);
  void keepAlive(Napi::Env env, bool alive);
  void close();

 private:
  std::unique_lock<std::mutex> awaitMessage(std::chrono::microseconds patience);
  bool isEmpty();
  void sleep(std::chrono::nanoseconds patience);

  const std::thread::id taker_ = std::this_thread::get_id();
  // An eventfd, since a taker that has libpmix's loop sleeps on the server's socket too.
  const int arrived_;
  std::mutex mutex_;
  std::vector<Message> messages_;
  napi_threadsafe_function wake_ = nullptr;
  bool takerWaits_ = false;
};

struct Listener {
  std::shared_ptr<Channel> channel;
  double target;

  bool post(pmix_status_t status, Datum payload) const {
    return channel && channel->post({target, status, std::move(payload), nullptr});
  }
};

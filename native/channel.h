// The queue to one JS thread. Completions, events and upcalls share it, and posting never waits for JS.
#pragma once

#include <napi.h>

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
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

  // False once the JS thread has ended.
  bool post(Message message);

  // The rest is for the JS thread.
  std::vector<Message> take(std::chrono::microseconds patience);
  void keepAlive(Napi::Env env, bool alive);
  void close();

 private:
  std::mutex mutex_;
  std::condition_variable arrived_;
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

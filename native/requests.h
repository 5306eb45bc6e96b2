// Events and upcalls that libpmix waits to have answered. JS answers with the `reply` operation.
#pragma once

#include <functional>

#include "operation.h"

namespace requests {

struct Request {
  // Reads the arguments of `reply` that follow the request's id. Its Start runs on the JS thread.
  std::function<Start(Args&)> reply;
  // Answers in place of a JS thread that has ended. Runs on any thread.
  std::function<void()> abandon;
};

// Posts [id, payload] to the listener. Exactly one of the request's functions takes effect, unless libpmix
// is finalized first.
void send(const Listener& listener, pmix_status_t status, Datum payload, Request request);

// Abandons the requests sent to one channel, or with null all of them.
void abandon(const Channel* channel);

// Drops the requests of a library that has been finalized.
void forgetAll();

}  // namespace requests

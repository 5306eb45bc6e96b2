// An operation is one libpmix call that JS starts and that completes exactly once, through the channel.
//
//   OPERATION(fence, kHere) {
//     auto procs = args.procs();          // on the JS thread
//     auto info = args.info();
//     return [=](Ticket ticket) {         // in the lane
//       return LIB(PMIx_Fence_nb)(procs.data, procs.size, info.data, info.size, onStatus, ticket);
//     };
//   }
#pragma once

#include <functional>

#include "args.h"
#include "decode.h"
#include "library.h"

// A number, not an address, so that a second or late callback from libpmix finds nothing and is harmless.
using Ticket = void*;

// Returns PMIX_SUCCESS if the ticket has been or will be completed; any other status completes it.
using Start = std::function<pmix_status_t(Ticket)>;

enum Lane {
  kHere,       // the JS thread: the call must not wait
  kAnswer,     // the same, and also while no handle is open, since events still come
  kAwaited,    // as kHere, and finalize gives it time to complete
  kInOrder,    // threads::runInOrder
  kAlone,      // threads::runAlone
  kComputing,  // threads::runComputing. Finalize waits for it, so it must not wait for another process
  kLifecycle,  // in order, and whether or not libpmix is initialised
};

struct Result {
  Result(pmix_status_t code) : status(code) {}
  Result(pmix_status_t code, Datum content) : status(code), payload(std::move(content)) {}
  pmix_status_t status;
  Datum payload;
};

void complete(Ticket ticket, Result result);

bool hasPendingOperations(const Channel* channel);

// Returns once no operation of kAwaited is pending, or the time is up.
void awaitOperations(std::chrono::milliseconds patience);

// Completes every operation but those of kLifecycle. libpmix must be done with their inputs.
void failPendingOperations(pmix_status_t status);

// Tells the callers the same, but keeps the inputs until libpmix completes the operations.
void dismissCallers(pmix_status_t status);

// The usual callbacks, which take a ticket as their cbdata.
void onStatus(pmix_status_t status, Ticket ticket);
// For a call after which an event may be on its way.
void onStatusBeforeEvents(pmix_status_t status, Ticket ticket);
void onInfo(pmix_status_t status, pmix_info_t* info, size_t count, Ticket ticket,
            pmix_release_cbfunc_t release, void* releaseData);

// Makes a Start of a function that returns its Result, or just a status.
template <typename Call>
Start blocking(Call call) {
  return [call](Ticket ticket) {
    complete(ticket, call());
    return PMIX_SUCCESS;
  };
}

struct Operation {
  Operation(const char* operationName, Lane operationLane, Start (*readArguments)(Args&));
  const char* name;
  Lane lane;
  Start (*prepare)(Args&);
};

#define OPERATION(name, lane)                                           \
  static Start prepare_##name(Args& args);                              \
  static const Operation operation_##name(#name, lane, prepare_##name); \
  static Start prepare_##name([[maybe_unused]] Args& args)

// An object with a function (target, ...arguments) for each operation.
Napi::Object exportOperations(Napi::Env env);

// The calling JS thread's channel. Throws if it has none.
const std::shared_ptr<Channel>& channelOf(Napi::Env env);

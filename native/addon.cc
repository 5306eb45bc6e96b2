// The addon's entry point. src/binding/addon.ts describes what it exports.
#include <linux/sockios.h>
#include <malloc.h>
#include <napi.h>
#include <poll.h>
#include <sys/ioctl.h>

#include <map>
#include <mutex>
#include <stdexcept>

#include "calls/cached.h"
#include "calls/notes.h"
#include "calls/shared.h"
#include "children.h"
#include "library.h"
#include "operation.h"
#include "progress.h"
#include "requests.h"
#include "role.h"
#include "server/admission.h"
#include "sockets.h"
#include "threads.h"
#include "types.h"

namespace {

void openQueue(const Napi::CallbackInfo& call) {
  Napi::Env env = call.Env();
  if (env.GetInstanceData<std::shared_ptr<Channel>>()) throw std::logic_error("the queue is open already");
  auto channel = std::make_shared<Channel>(env, call[0].As<Napi::Function>());
  env.SetInstanceData(new std::shared_ptr<Channel>(channel));
  // Hooks run last to first, so this one runs before Node destroys the channel's thread-safe function.
  env.AddCleanupHook([channel] {
    channel->close();
    if (auto delay = role::delayFinalize(); role::isInitialised()) requests::abandon(channel.get());
    role::releaseAll(channel.get());
  });
}

Napi::Value take(const Napi::CallbackInfo& call) {
  Napi::Env env = call.Env();
  auto messages = channelOf(env)->take(std::chrono::microseconds(call[0].As<Napi::Number>().Uint32Value()));
  if (messages.empty()) return env.Null();
  auto batch = Napi::Array::New(env, messages.size() * 3);
  uint32_t index = 0;
  for (Message& message : messages) {
    batch.Set(index++, message.target);
    batch.Set(index++, message.status);
    batch.Set(index++, std::move(message.payload).toJs(env));
  }
  return batch;
}

Napi::Value takeSuccess(const Napi::CallbackInfo& call) {
  std::chrono::microseconds patience(call[1].As<Napi::Number>().Uint32Value());
  return Napi::Boolean::New(call.Env(),
                            channelOf(call.Env())->takeSuccess(call[0].As<Napi::Number>(), patience));
}

void keepAlive(const Napi::CallbackInfo& call) {
  channelOf(call.Env())->keepAlive(call.Env(), call[0].As<Napi::Boolean>());
}

Napi::Value describe(Napi::Env env, const library::Loaded& found) {
  return Datum::list(Datum::string(found.path), Datum::string(found.version)).toJs(env);
}

Napi::Value load(const Napi::CallbackInfo& call) {
  return describe(call.Env(), library::load(call[0].As<Napi::String>()));
}

Napi::Value loaded(const Napi::CallbackInfo& call) {
  auto found = library::loaded();
  return found ? describe(call.Env(), *found) : call.Env().Null();
}

Napi::Value layouts(const Napi::CallbackInfo& call) { return types::describeAll().toJs(call.Env()); }
Napi::Value roleStatus(const Napi::CallbackInfo& call) { return role::describe().toJs(call.Env()); }
Napi::Value connectionsAreClosed(const Napi::CallbackInfo& call) {
  return Napi::Boolean::New(call.Env(), sockets::areClosed());
}

Napi::Value count(const Napi::CallbackInfo& call) {
  // Never destroyed: a worker can outlive static destructors.
  static auto& mutex = *new std::mutex;
  static auto& counters = *new std::map<std::string, double>;
  std::string name = call[0].As<Napi::String>();
  double step = call[1].As<Napi::Number>();
  std::lock_guard lock(mutex);
  return Napi::Number::New(call.Env(), counters[name] += step);
}

Napi::Value digest(const Napi::CallbackInfo& call) {
  return Napi::String::New(call.Env(), std::to_string(std::hash<std::string>()(call[0].As<Napi::String>())));
}

void setVariable(const Napi::CallbackInfo& call) {
  std::string name = call[0].As<Napi::String>(), value = call[1].As<Napi::String>();
  setenv(name.c_str(), value.c_str(), 1);
}

Napi::Value unsentBytes(const Napi::CallbackInfo& call) {
  int socket = call[0].As<Napi::Number>(), bytes = 0;
  pollfd state{socket, 0, 0};
  // A connection that has been reset goes on counting what it had.
  bool isOpen = poll(&state, 1, 0) == 0 && ioctl(socket, SIOCOUTQNSD, &bytes) == 0;
  return Napi::Number::New(call.Env(), isOpen ? bytes : 0);
}

void giveBackLoop(const Napi::CallbackInfo&) { progress::giveBack(); }

Napi::Value trafficTo(const Napi::CallbackInfo& call) {
  auto traffic = admission::trafficTo(call[0].As<Napi::String>());
  if (!traffic) return call.Env().Null();
  return Datum::list(Datum::number(static_cast<double>(traffic->taken)), Datum::number(traffic->waiting))
      .toJs(call.Env());
}

Napi::Value hangUpOn(const Napi::CallbackInfo& call) {
  return Napi::Boolean::New(call.Env(), admission::hangUpOn(call[0].As<Napi::String>(), std::nullopt));
}

Napi::Value canStartThreads(const Napi::CallbackInfo& call) {
  return Napi::Boolean::New(call.Env(), threads::canStart(call[0].As<Napi::Number>().Uint32Value()));
}

void shareOneHeap(const Napi::CallbackInfo&) {
#ifdef M_ARENA_MAX
  mallopt(M_ARENA_MAX, 1);
#endif
}

void finalizeNow(const Napi::CallbackInfo&) { role::releaseAll(nullptr); }

Napi::Object initialise(Napi::Env env, Napi::Object exports) {
  exports.Set("open", Napi::Function::New<openQueue>(env));
  exports.Set("take", Napi::Function::New<take>(env));
  exports.Set("takeSuccess", Napi::Function::New<takeSuccess>(env));
  exports.Set("giveBackLoop", Napi::Function::New<giveBackLoop>(env));
  exports.Set("getCached", Napi::Function::New<getCached>(env));
  exports.Set("keepAlive", Napi::Function::New<keepAlive>(env));
  exports.Set("load", Napi::Function::New<load>(env));
  exports.Set("loaded", Napi::Function::New<loaded>(env));
  exports.Set("layouts", Napi::Function::New<layouts>(env));
  exports.Set("roleStatus", Napi::Function::New<roleStatus>(env));
  exports.Set("connectionsAreClosed", Napi::Function::New<connectionsAreClosed>(env));
  exports.Set("count", Napi::Function::New<count>(env));
  exports.Set("digest", Napi::Function::New<digest>(env));
  exports.Set("setVariable", Napi::Function::New<setVariable>(env));
  exports.Set("shareFile", Napi::Function::New<shareFile>(env));
  exports.Set("announceChange", Napi::Function::New<announceChange>(env));
  exports.Set("makeNote", Napi::Function::New<makeNote>(env));
  exports.Set("readNotes", Napi::Function::New<readNotes>(env));
  exports.Set("unsentBytes", Napi::Function::New<unsentBytes>(env));
  exports.Set("openPipe", Napi::Function::New<children::openPipe>(env));
  exports.Set("startChild", Napi::Function::New<children::start>(env));
  exports.Set("reapChild", Napi::Function::New<children::reap>(env));
  exports.Set("canStartThreads", Napi::Function::New<canStartThreads>(env));
  exports.Set("shareOneHeap", Napi::Function::New<shareOneHeap>(env));
  exports.Set("trafficTo", Napi::Function::New<trafficTo>(env));
  exports.Set("hangUpOn", Napi::Function::New<hangUpOn>(env));
  exports.Set("finalizeNow", Napi::Function::New<finalizeNow>(env));
  exports.Set("operations", exportOperations(env));
  return exports;
}

}  // namespace

NODE_API_MODULE(pmix, initialise)

// The optional addon for UCX. src/links/ucx-addon.ts describes what it exports.
#include <napi.h>
#include <uv.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "engine.h"

namespace {

uint64_t idOf(Napi::Value value) { return static_cast<uint64_t>(value.As<Napi::Number>().Int64Value()); }
uint32_t numberOf(Napi::Value value) { return value.As<Napi::Number>().Uint32Value(); }

// An engine, and the watch on its descriptor in this thread's event loop.
class Driver : public Napi::ObjectWrap<Driver> {
 public:
  static Napi::Function define(Napi::Env env) {
    return DefineClass(env, "Driver",
                       {
                           InstanceMethod<&Driver::open>("open"),
                           InstanceMethod<&Driver::connect>("connect"),
                           InstanceMethod<&Driver::close>("close"),
                           InstanceMethod<&Driver::sendFrame>("sendFrame"),
                           InstanceMethod<&Driver::sendBody>("sendBody"),
                           InstanceMethod<&Driver::receiveBody>("receiveBody"),
                           InstanceMethod<&Driver::poll>("poll"),
                           InstanceMethod<&Driver::arm>("arm"),
                           InstanceMethod<&Driver::stop>("stop"),
                       });
  }

  explicit Driver(const Napi::CallbackInfo& call)
      : ObjectWrap(call),
        wake_(Napi::Persistent(call[0].As<Napi::Function>())),
        engine_(std::make_unique<Engine>()) {
    Napi::Env env = call.Env();
    auto inbox = Napi::Buffer<uint8_t>::New(env, Engine::kInboxBytes);
    auto outbox = Napi::Buffer<uint8_t>::New(env, Engine::kLargestFrame);
    inbox_ = inbox.Data();
    outbox_ = outbox.Data();
    call.This().As<Napi::Object>().DefineProperties(
        {Napi::PropertyDescriptor::Value("inbox", inbox), Napi::PropertyDescriptor::Value("outbox", outbox)});

    uv_loop_t* loop = nullptr;
    napi_get_uv_event_loop(env, &loop);
    auto watch = std::make_unique<uv_poll_t>();
    if (int status = uv_poll_init(loop, watch.get(), engine_->descriptor()))
      throw std::runtime_error(uv_strerror(status));
    watch_ = watch.release();
    watch_->data = this;
    uv_poll_start(watch_, UV_READABLE,
                  [](uv_poll_t* watch, int, int) { static_cast<Driver*>(watch->data)->wake(); });
    uv_unref(reinterpret_cast<uv_handle_t*>(watch_));
    napi_add_env_cleanup_hook(env, endWithThread, this);
    Ref();
  }

 private:
  static void endWithThread(void* self) { static_cast<Driver*>(self)->end(); }

  void end() {
    uv_close(reinterpret_cast<uv_handle_t*>(watch_),
             [](uv_handle_t* handle) { delete reinterpret_cast<uv_poll_t*>(handle); });
    engine_.reset();
    wake_.Reset();
  }

  // No C++ exception may pass through libuv, hence the C interface.
  void wake() {
    napi_env env = Env();
    Napi::HandleScope scope(env);
    napi_value error;
    if (napi_make_callback(env, nullptr, Value(), wake_.Value(), 0, nullptr, nullptr) ==
            napi_pending_exception &&
        napi_get_and_clear_last_exception(env, &error) == napi_ok)
      napi_fatal_exception(env, error);
  }

  Engine& engine() {
    if (!engine_) throw std::logic_error("the driver has been stopped");
    return *engine_;
  }

  Napi::Value open(const Napi::CallbackInfo& call) {
    auto address = engine().open(idOf(call[0]), static_cast<Reach>(numberOf(call[1])));
    return Napi::Buffer<uint8_t>::Copy(call.Env(), address.data(), address.size());
  }

  void connect(const Napi::CallbackInfo& call) {
    engine().connect(idOf(call[0]), call[1].As<Napi::Uint8Array>().Data(), idOf(call[2]));
  }

  void close(const Napi::CallbackInfo& call) { engine().close(idOf(call[0])); }

  Napi::Value sendFrame(const Napi::CallbackInfo& call) {
    size_t length = std::min<size_t>(numberOf(call[1]), Engine::kLargestFrame);
    return Napi::Boolean::New(call.Env(),
                              engine().sendFrame(idOf(call[0]), outbox_, length, numberOf(call[2])));
  }

  Napi::Value sendBody(const Napi::CallbackInfo& call) {
    bool isDone = engine().sendBody(idOf(call[0]), call[1].As<Napi::Uint8Array>(), numberOf(call[2]));
    return Napi::Boolean::New(call.Env(), isDone);
  }

  Napi::Value receiveBody(const Napi::CallbackInfo& call) {
    bool isDone = engine().receiveBody(idOf(call[0]), call[1].As<Napi::Uint8Array>(), numberOf(call[2]));
    return Napi::Boolean::New(call.Env(), isDone);
  }

  Napi::Value poll(const Napi::CallbackInfo& call) {
    return Napi::Number::New(call.Env(), engine().poll(inbox_, numberOf(call[0])));
  }

  Napi::Value arm(const Napi::CallbackInfo& call) { return Napi::Boolean::New(call.Env(), engine().arm()); }

  void stop(const Napi::CallbackInfo& call) {
    if (!engine_) return;
    napi_remove_env_cleanup_hook(call.Env(), endWithThread, this);
    end();
    Unref();
  }

  Napi::FunctionReference wake_;
  std::unique_ptr<Engine> engine_;
  uv_poll_t* watch_ = nullptr;
  uint8_t* inbox_ = nullptr;
  uint8_t* outbox_ = nullptr;
};

Napi::Value load(const Napi::CallbackInfo& call) {
  loadLibrary(call[0].As<Napi::String>());
  auto library = Napi::Object::New(call.Env());
  library.Set("path", ucx.path);
  library.Set("version", ucx.version);
  return library;
}

Napi::Object initialise(Napi::Env env, Napi::Object exports) {
  exports.Set("load", Napi::Function::New<load>(env));
  exports.Set("Driver", Driver::define(env));
  return exports;
}

}  // namespace

NODE_API_MODULE(ucx, initialise)

// Reads an operation's arguments in order. What it returns lives until the operation has completed.
#pragma once

#include <napi.h>

#include <memory>

#include "channel.h"
#include "encode.h"
#include "types.h"

class Args {
 public:
  Args(const Napi::CallbackInfo& call, std::shared_ptr<Channel> channel)
      : call_(call), channel_(std::move(channel)) {}

  double number() { return next().As<Napi::Number>().DoubleValue(); }
  bool flag() { return next().As<Napi::Boolean>().Value(); }

  template <typename T = int>
  T integer() {
    return static_cast<T>(next().As<Napi::Number>().Int64Value());
  }

  template <typename T>
  T* one(pmix_data_type_t type) {
    return static_cast<T*>(encode::one(type, next(), *arena_));
  }

  template <typename T>
  Span<T> array(pmix_data_type_t type) {
    Span<void> elements = encode::array(type, next(), *arena_);
    return {static_cast<T*>(elements.data), elements.size};
  }

  // Each of these takes null for a null pointer.
  char* string() { return orNull(one<char*>(PMIX_STRING)); }
  char** argv() { return orNull(one<char**>(types::kArgv)); }
  char* key() { return one<char>(types::kKey); }
  char* nspace() { return one<char>(PMIX_PROC_NSPACE); }
  pmix_byte_object_t* bytes() { return one<pmix_byte_object_t>(PMIX_BYTE_OBJECT); }
  pmix_proc_t* proc() { return one<pmix_proc_t>(PMIX_PROC); }
  pmix_value_t* value() { return one<pmix_value_t>(PMIX_VALUE); }
  Span<pmix_proc_t> procs() { return array<pmix_proc_t>(PMIX_PROC); }
  Span<pmix_info_t> info() { return array<pmix_info_t>(PMIX_INFO); }

  // An element of an Int32Array, given as the array and an index. JS owns its memory.
  int32_t* cell() {
    int32_t* cells = next().As<Napi::Int32Array>().Data();
    return cells + integer<uint32_t>();
  }

  // A target on the calling thread that can receive any number of messages.
  Listener listener() { return {channel_, number()}; }

  const std::shared_ptr<Arena>& arena() const { return arena_; }
  const std::shared_ptr<Channel>& channel() const { return channel_; }

 private:
  template <typename T>
  static T orNull(T* slot) {
    return slot ? *slot : nullptr;
  }

  Napi::Value next() { return call_[position_++]; }

  const Napi::CallbackInfo& call_;
  std::shared_ptr<Channel> channel_;
  std::shared_ptr<Arena> arena_ = std::make_shared<Arena>();
  size_t position_ = 0;
};

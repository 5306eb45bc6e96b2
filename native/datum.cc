#include "datum.h"

#include <cstring>

namespace {

// Below this size a copy is cheaper than a finalizer.
constexpr size_t kSmallestExternalBuffer = 64 * 1024;

Napi::Value toUint8Array(Napi::Env env, std::unique_ptr<void, Free> data, size_t size) {
  if (size < kSmallestExternalBuffer) {
    auto array = Napi::Uint8Array::New(env, size);
    if (size) memcpy(array.Data(), data.get(), size);
    return array;
  }
  auto buffer = Napi::ArrayBuffer::New(env, data.release(), size, [](Napi::Env, void* held) { free(held); });
  return Napi::Uint8Array::New(env, size, buffer, 0);
}

}  // namespace

Datum Datum::bytes(const void* data, size_t size) {
  if (!data || !size) return adoptBytes(nullptr, 0);
  void* copy = malloc(size);
  if (!copy) throw std::bad_alloc();
  return adoptBytes(memcpy(copy, data, size), size);
}

Napi::Value Datum::toJs(Napi::Env env) && {
  if (auto* value = std::get_if<double>(&content_)) return Napi::Number::New(env, *value);
  if (auto* value = std::get_if<std::string>(&content_)) return Napi::String::New(env, *value);
  if (auto* value = std::get_if<bool>(&content_)) return Napi::Boolean::New(env, *value);
  if (auto* value = std::get_if<int64_t>(&content_)) return Napi::BigInt::New(env, *value);
  if (auto* value = std::get_if<uint64_t>(&content_)) return Napi::BigInt::New(env, *value);
  if (auto* value = std::get_if<Bytes>(&content_)) {
    return toUint8Array(env, std::move(value->data), value->size);
  }
  if (auto* items = std::get_if<List>(&content_)) {
    auto array = Napi::Array::New(env, items->size());
    uint32_t index = 0;
    for (Datum& item : *items) array.Set(index++, std::move(item).toJs(env));
    return array;
  }
  return env.Null();
}

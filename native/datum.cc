#include "datum.h"

#include <cstring>
#include <stdexcept>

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

// In a flat datum the kind comes first. Texts, bytes and lists go on with their length.
enum Kind : char { kNull, kFlag, kNumber, kSigned, kUnsigned, kText, kBytes, kList };

// Far more than the encoder lets through.
constexpr unsigned kMaxFlatDepth = 256;

template <typename T>
void append(std::string& bytes, Kind kind, T content) {
  bytes.append(1, kind).append(reinterpret_cast<const char*>(&content), sizeof content);
}

std::string_view takeBytes(std::string_view& bytes, size_t size) {
  if (size > bytes.size()) throw std::runtime_error("a value in shared memory is damaged");
  std::string_view taken = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return taken;
}

template <typename T>
T take(std::string_view& bytes) {
  T content;
  memcpy(&content, takeBytes(bytes, sizeof content).data(), sizeof content);
  return content;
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

void Datum::flatten(std::string& bytes) const {
  if (auto* value = std::get_if<bool>(&content_)) return append<char>(bytes, kFlag, *value);
  if (auto* value = std::get_if<double>(&content_)) return append(bytes, kNumber, *value);
  if (auto* value = std::get_if<int64_t>(&content_)) return append(bytes, kSigned, *value);
  if (auto* value = std::get_if<uint64_t>(&content_)) return append(bytes, kUnsigned, *value);
  if (auto* text = std::get_if<std::string>(&content_)) {
    append<uint32_t>(bytes, kText, text->size());
    bytes += *text;
  } else if (auto* block = std::get_if<Bytes>(&content_)) {
    append<uint32_t>(bytes, kBytes, block->size);
    if (block->size) bytes.append(static_cast<const char*>(block->data.get()), block->size);
  } else if (auto* items = std::get_if<List>(&content_)) {
    append<uint32_t>(bytes, kList, items->size());
    for (const Datum& item : *items) item.flatten(bytes);
  } else {
    bytes += kNull;
  }
}

Datum Datum::unflatten(std::string_view& bytes, unsigned depth) {
  char kind = take<char>(bytes);
  if (kind == kFlag) return flag(take<char>(bytes));
  if (kind == kNumber) return number(take<double>(bytes));
  if (kind == kSigned) return bigint(take<int64_t>(bytes));
  if (kind == kUnsigned) return bigint(take<uint64_t>(bytes));
  if (kind == kText || kind == kBytes) {
    std::string_view content = takeBytes(bytes, take<uint32_t>(bytes));
    return kind == kText ? string(std::string(content)) : Datum::bytes(content.data(), content.size());
  }
  if (kind != kList || depth > kMaxFlatDepth) return {};
  List items;
  for (auto count = take<uint32_t>(bytes); count > 0; count--) items.push_back(unflatten(bytes, depth + 1));
  return items;
}

// A snapshot of libpmix's data that any thread can build and the JS thread turns into a JS value.
#pragma once

#include <napi.h>

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

struct Free {
  void operator()(void* memory) const { free(memory); }
};

class Datum {
 public:
  using List = std::vector<Datum>;

  // null
  Datum() = default;
  Datum(List items) : content_(std::move(items)) {}

  static Datum flag(bool value) { return of(value); }
  static Datum number(double value) { return of(value); }
  static Datum bigint(int64_t value) { return of(value); }
  static Datum bigint(uint64_t value) { return of(value); }
  static Datum string(std::string text) { return of(std::move(text)); }
  static Datum string(const char* text) { return text ? of(std::string(text)) : Datum(); }
  static Datum bytes(const void* data, size_t size);
  // Takes over memory from malloc, without a copy.
  static Datum adoptBytes(void* data, size_t size) {
    return of(Bytes{std::unique_ptr<void, Free>(data), data ? size : 0});
  }

  template <typename... Items>
  static Datum list(Items&&... items) {
    List all;
    all.reserve(sizeof...(items));
    (all.emplace_back(std::forward<Items>(items)), ...);
    return all;
  }

  Napi::Value toJs(Napi::Env env) &&;

  // To bytes and back, for another process of this build on this node. Memory that is all zeros reads as
  // null.
  void flatten(std::string& bytes) const;
  // Takes what it has read off `bytes`, and throws if they end too soon.
  static Datum unflatten(std::string_view& bytes, unsigned depth = 0);

 private:
  struct Bytes {
    std::unique_ptr<void, Free> data;
    size_t size;
  };

  template <typename Content>
  static Datum of(Content content) {
    Datum datum;
    datum.content_.emplace<Content>(std::move(content));
    return datum;
  }

  std::variant<std::monostate, bool, double, int64_t, uint64_t, std::string, Bytes, List> content_;
};

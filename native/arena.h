// Owns everything that one call lends to libpmix, which may use it until the call completes.
#pragma once

#include <cstdlib>
#include <functional>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#include "datum.h"

class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  ~Arena() {
    for (auto cleanup = cleanups_.rbegin(); cleanup != cleanups_.rend(); ++cleanup) (*cleanup)();
  }

  // Zeroed memory, or null for no elements.
  void* zeroed(size_t count, size_t size) { return count ? own(calloc(count, size)) : nullptr; }
  char* uninitialised(size_t size) { return size ? static_cast<char*>(own(malloc(size))) : nullptr; }

  template <typename T>
  T* zeroed(size_t count = 1) {
    return static_cast<T*>(zeroed(count, sizeof(T)));
  }

  template <typename T>
  T* make() {
    auto object = std::make_shared<T>();
    defer([object] {});
    return object.get();
  }

  // Runs when the arena ends, while its memory is still there.
  void defer(std::function<void()> cleanup) { cleanups_.push_back(std::move(cleanup)); }

 private:
  void* own(void* memory) {
    if (!memory) throw std::bad_alloc();
    blocks_.push_back(std::unique_ptr<void, Free>(memory));
    return memory;
  }

  std::vector<std::unique_ptr<void, Free>> blocks_;
  std::vector<std::function<void()>> cleanups_;
};

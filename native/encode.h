// Copies the wire form that src/binding/addon.ts describes into C structs. JS thread only.
// JS has checked the user's input; a wrong shape here throws rather than corrupts memory.
#pragma once

#include <napi.h>

#include "abi.h"
#include "arena.h"

template <typename T>
struct Span {
  T* data;
  size_t size;
};

namespace encode {

// Null for JS null.
void* one(pmix_data_type_t type, Napi::Value wire, Arena& arena);
// Null data for JS null or no elements.
Span<void> array(pmix_data_type_t type, Napi::Value wire, Arena& arena);

}  // namespace encode

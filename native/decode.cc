#include "decode.h"

#include <cstring>

#include "hwloc.h"
#include "library.h"
#include "types.h"

namespace decode {
namespace {

using types::Kind;
using types::Layout;

template <typename T>
T read(const void* address) {
  T content;
  memcpy(&content, address, sizeof content);
  return content;
}

template <typename T1, typename T2, typename T4, typename T8>
Datum integer(const void* address, size_t size) {
  if (size == 1) return Datum::number(read<T1>(address));
  if (size == 2) return Datum::number(read<T2>(address));
  if (size == 4) return Datum::number(read<T4>(address));
  return Datum::number(static_cast<double>(read<T8>(address)));
}

// A text, or "blob:", "component=NAME:" and "size=N:" as three texts and then N bytes.
size_t regexSize(const char* regex) {
  const char* end = regex + strlen(regex) + 1;
  if (strcmp(regex, "blob:") != 0) return end - regex;
  end += strlen(end) + 1;
  size_t compressed = strtoul(end + strcspn(end, "0123456789"), nullptr, 10);
  return end + strlen(end) + 1 + compressed - regex;
}

Datum element(const Layout& layout, const void* address, unsigned depth);

// Null when the elements cannot be read.
Datum elements(pmix_data_type_t type, const void* first, size_t count, unsigned depth) {
  Datum::List items;
  if (!first || !count) return items;
  const Layout* layout = types::find(type);
  if (!layout || depth > types::kMaxDepth) return {};
  items.reserve(count);
  for (size_t index = 0; index < count; index++) {
    items.push_back(element(*layout, static_cast<const char*>(first) + index * layout->size, depth + 1));
  }
  return items;
}

Datum payload(const pmix_value_t& value, unsigned depth) {
  const Layout* layout = value.type < types::kKey ? types::find(value.type) : nullptr;
  if (!layout || layout->placement == types::Placement::kOnlyInArrays) return {};
  const void* address = layout->placement == types::Placement::kBoxed ? value.data.ptr : &value.data;
  return address ? element(*layout, address, depth) : Datum();
}

Datum members(const Layout& layout, const char* base, unsigned depth) {
  Datum::List items;
  items.reserve(layout.fields.size());
  for (const types::Field& field : layout.fields) {
    const char* address = base + field.offset;
    items.push_back(field.lengthOffset ? elements(field.type, read<const void*>(address),
                                                  read<size_t>(base + field.lengthOffset), depth)
                                       : element(*types::find(field.type), address, depth));
  }
  return items;
}

Datum element(const Layout& layout, const void* address, unsigned depth) {
  switch (layout.kind) {
    case Kind::kNothing:
      return {};
    case Kind::kBool:
      return Datum::flag(read<uint8_t>(address) != 0);
    case Kind::kSigned:
      return integer<int8_t, int16_t, int32_t, int64_t>(address, layout.size);
    case Kind::kUnsigned:
      return integer<uint8_t, uint16_t, uint32_t, uint64_t>(address, layout.size);
    case Kind::kBigSigned:
      return Datum::bigint(read<int64_t>(address));
    case Kind::kBigUnsigned:
      return Datum::bigint(read<uint64_t>(address));
    case Kind::kFloat:
      return Datum::number(layout.size == sizeof(float) ? read<float>(address) : read<double>(address));
    case Kind::kString:
      return Datum::string(read<const char*>(address));
    case Kind::kFixedString: {
      const char* text = static_cast<const char*>(address);
      return Datum::string(std::string(text, strnlen(text, layout.size)));
    }
    case Kind::kArgv:
      return argv(read<const char* const*>(address));
    case Kind::kBytes: {
      auto object = read<pmix_byte_object_t>(address);
      // libpmix unpacks a regex without its size.
      if (layout.type == PMIX_REGEX && object.bytes && !object.size) object.size = regexSize(object.bytes);
      return Datum::bytes(object.bytes, object.size);
    }
    case Kind::kDataBuffer: {
      auto buffer = read<pmix_data_buffer_t>(address);
      return Datum::bytes(buffer.base_ptr, buffer.bytes_used);
    }
    case Kind::kBitmap:
      return hwloc::describeBitmap(read<const void*>(address));
    case Kind::kHwlocTopology:
      return hwloc::describeTopology(read<void*>(address));
    case Kind::kValue: {
      const auto& value = *static_cast<const pmix_value_t*>(address);
      return Datum::list(Datum::number(value.type), payload(value, depth));
    }
    case Kind::kDataArray: {
      auto array = read<pmix_data_array_t>(address);
      return Datum::list(Datum::number(array.type), elements(array.type, array.array, array.size, depth));
    }
    case Kind::kStruct:
      return members(layout, static_cast<const char*>(address), depth);
  }
  return {};
}

}  // namespace

Datum one(pmix_data_type_t type, const void* address) {
  const Layout* layout = types::find(type);
  return layout && address ? element(*layout, address, 0) : Datum();
}

Datum array(pmix_data_type_t type, const void* first, size_t count) {
  return elements(type, first, count, 0);
}

Datum argv(const char* const* strings) {
  Datum::List items;
  for (; strings && *strings; strings++) items.push_back(Datum::string(*strings));
  return items;
}

Datum takeValue(pmix_value_t* taken) {
  std::unique_ptr<pmix_value_t, Free> owned(taken);
  if (!taken) return {};
  if (taken->type == PMIX_BYTE_OBJECT) {
    return Datum::list(Datum::number(taken->type),
                       Datum::adoptBytes(taken->data.bo.bytes, taken->data.bo.size));
  }
  Datum copy = value(taken);
  LIB(PMIx_Value_destruct)(taken);
  return copy;
}

Datum takeInfo(pmix_info_t* taken, size_t count) {
  std::unique_ptr<pmix_info_t, Free> owned(taken);
  Datum copy = info(taken, count);
  for (size_t index = 0; taken && index < count; index++) {
    if (!(taken[index].flags & PMIX_INFO_PERSISTENT)) LIB(PMIx_Value_destruct)(&taken[index].value);
  }
  return copy;
}

}  // namespace decode

#include "encode.h"

#include <cstring>
#include <stdexcept>

#include "hwloc.h"
#include "types.h"

namespace encode {
namespace {

using types::Kind;
using types::Layout;

template <typename T>
void write(void* address, T content) {
  memcpy(address, &content, sizeof content);
}

const Layout& layoutOf(pmix_data_type_t type) {
  const Layout* layout = types::find(type);
  if (!layout) throw std::invalid_argument("unknown PMIx data type " + std::to_string(type));
  return *layout;
}

// Only real PMIx types may reach libpmix as a type code.
pmix_data_type_t typeCode(Napi::Value wire) {
  uint32_t type = wire.As<Napi::Number>().Uint32Value();
  if (type >= types::kKey) throw std::invalid_argument("unknown PMIx data type " + std::to_string(type));
  return static_cast<pmix_data_type_t>(type);
}

std::string text(Napi::Value wire) { return wire.As<Napi::String>().Utf8Value(); }

class Encoder {
 public:
  explicit Encoder(Arena& arena) : arena_(arena) {}

  void* boxed(const Layout& layout, Napi::Value wire) {
    void* address = arena_.zeroed(1, layout.size);
    element(layout, wire, address);
    return address;
  }

  Span<void> elements(const Layout& layout, Napi::Value wire) {
    if (wire.IsNull()) return {nullptr, 0};
    if (++depth_ > types::kMaxDepth) throw std::invalid_argument("the data is nested too deeply");
    auto items = wire.As<Napi::Array>();
    uint32_t count = items.Length();
    char* first = static_cast<char*>(arena_.zeroed(count, layout.size));
    for (uint32_t index = 0; index < count; index++) {
      element(layout, items.Get(index), first + index * layout.size);
    }
    // libpmix finds the end of an application's directives by this flag when it has no length.
    if (layout.type == PMIX_INFO && count) {
      reinterpret_cast<pmix_info_t*>(first)[count - 1].flags |= PMIX_INFO_ARRAY_END;
    }
    depth_--;
    return {first, count};
  }

 private:
  static void integer(void* address, size_t size, int64_t number) {
    if (size == 1) return write(address, static_cast<uint8_t>(number));
    if (size == 2) return write(address, static_cast<uint16_t>(number));
    if (size == 4) return write(address, static_cast<uint32_t>(number));
    write(address, number);
  }

  char* string(Napi::Value wire) {
    if (wire.IsNull()) return nullptr;
    size_t length = 0;
    NAPI_THROW_IF_FAILED(wire.Env(), napi_get_value_string_utf8(wire.Env(), wire, nullptr, 0, &length), {});
    char* copy = arena_.uninitialised(length + 1);
    NAPI_THROW_IF_FAILED(wire.Env(), napi_get_value_string_utf8(wire.Env(), wire, copy, length + 1, nullptr),
                         {});
    return copy;
  }

  static void fixedString(void* address, size_t size, Napi::Value wire) {
    std::string content = text(wire);
    size_t room = size == 1 ? 1 : size - 1;
    if (content.size() > room) throw std::invalid_argument("a key or namespace is too long");
    memcpy(address, content.data(), content.size());
  }

  // libpmix makes, grows and edits argument and environment lists in place, so they come from malloc and
  // whatever the slot holds in the end is freed.
  void argv(char*** slot, Napi::Value wire) {
    arena_.defer([slot] {
      for (char** item = *slot; item && *item; item++) free(*item);
      free(*slot);
    });
    if (wire.IsNull()) return;
    auto items = wire.As<Napi::Array>();
    uint32_t count = items.Length();
    if (!count) return;
    *slot = static_cast<char**>(calloc(count + size_t{1}, sizeof(char*)));
    if (!*slot) throw std::bad_alloc();
    for (uint32_t index = 0; index < count; index++) {
      if (!((*slot)[index] = strdup(text(items.Get(index)).c_str()))) throw std::bad_alloc();
    }
  }

  pmix_byte_object_t bytes(Napi::Value wire) {
    void* data = nullptr;
    size_t size = 0;
    NAPI_THROW_IF_FAILED(
        wire.Env(), napi_get_typedarray_info(wire.Env(), wire, nullptr, &size, &data, nullptr, nullptr), {});
    char* copy = arena_.uninitialised(size);
    if (size) memcpy(copy, data, size);
    return {copy, size};
  }

  void value(pmix_value_t& target, Napi::Object wire) {
    const Layout& layout = layoutOf(typeCode(wire.Get(0u)));
    if (layout.placement == types::Placement::kOnlyInArrays) {
      throw std::invalid_argument("this PMIx data type can only be an element of an array");
    }
    target.type = layout.type;
    if (layout.placement == types::Placement::kBoxed) {
      target.data.ptr = boxed(layout, wire.Get(1u));
    } else {
      element(layout, wire.Get(1u), &target.data);
    }
  }

  void members(const Layout& layout, Napi::Object wire, char* base) {
    uint32_t index = 0;
    for (const types::Field& field : layout.fields) {
      Napi::Value member = wire.Get(index++);
      if (!field.lengthOffset) {
        element(layoutOf(field.type), member, base + field.offset);
        continue;
      }
      Span<void> array = elements(layoutOf(field.type), member);
      write(base + field.offset, array.data);
      write(base + field.lengthOffset, array.size);
    }
  }

  void element(const Layout& layout, Napi::Value wire, void* address) {
    bool lossless;
    switch (layout.kind) {
      case Kind::kNothing:
        return;
      case Kind::kBool:
        return write(address, wire.As<Napi::Boolean>().Value());
      case Kind::kSigned:
      case Kind::kUnsigned:
        return integer(address, layout.size, wire.As<Napi::Number>().Int64Value());
      case Kind::kBigSigned:
        return write(address, wire.As<Napi::BigInt>().Int64Value(&lossless));
      case Kind::kBigUnsigned:
        return write(address, wire.As<Napi::BigInt>().Uint64Value(&lossless));
      case Kind::kFloat:
        if (layout.size == sizeof(float)) return write(address, wire.As<Napi::Number>().FloatValue());
        return write(address, wire.As<Napi::Number>().DoubleValue());
      case Kind::kString:
        return write(address, string(wire));
      case Kind::kFixedString:
        return fixedString(address, layout.size, wire);
      case Kind::kArgv:
        return argv(static_cast<char***>(address), wire);
      case Kind::kBytes:
        return write(address, bytes(wire));
      case Kind::kDataBuffer: {
        auto [data, size] = bytes(wire);
        return write(address, pmix_data_buffer_t{data, data + size, data, size, size});
      }
      case Kind::kBitmap:
        return write(address, wire.IsNull() ? nullptr : hwloc::parseBitmap(text(wire), arena_));
      case Kind::kHwlocTopology:
        return write(address, wire.IsNull() ? nullptr : hwloc::parseTopology(text(wire), arena_));
      case Kind::kValue:
        return value(*static_cast<pmix_value_t*>(address), wire.As<Napi::Object>());
      case Kind::kDataArray: {
        auto pair = wire.As<Napi::Object>();
        const Layout& item = layoutOf(typeCode(pair.Get(0u)));
        Span<void> array = elements(item, pair.Get(1u));
        return write(address, pmix_data_array_t{item.type, array.size, array.data});
      }
      case Kind::kStruct:
        return members(layout, wire.As<Napi::Object>(), static_cast<char*>(address));
    }
  }

  Arena& arena_;
  unsigned depth_ = 0;
};

}  // namespace

void* one(pmix_data_type_t type, Napi::Value wire, Arena& arena) {
  return wire.IsNull() ? nullptr : Encoder(arena).boxed(layoutOf(type), wire);
}

Span<void> array(pmix_data_type_t type, Napi::Value wire, Arena& arena) {
  return Encoder(arena).elements(layoutOf(type), wire);
}

}  // namespace encode

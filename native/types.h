// How each PMIx data type lies in memory. Both directions of the codec, here and in JS, follow this table.
#pragma once

#include <vector>

#include "abi.h"
#include "datum.h"

namespace types {

// Kinds of struct member that are not PMIx data types.
constexpr pmix_data_type_t kKey = 512, kArgv = 513, kChar = 514, kCount = 515, kLong = 516, kBitmap = 517,
                           kHwlocTopology = 518;

enum class Kind {
  kNothing,
  kBool,
  kSigned,
  kUnsigned,
  kBigSigned,
  kBigUnsigned,
  kFloat,
  kString,
  kFixedString,
  kArgv,
  kBytes,
  kDataBuffer,
  kBitmap,
  kHwlocTopology,
  kValue,
  kDataArray,
  kStruct,
};

// Where a pmix_value_t keeps the type.
enum class Placement { kInline, kBoxed, kOnlyInArrays };

struct Field {
  const char* name;
  pmix_data_type_t type;
  size_t offset;
  // Not zero for a pointer to an array: where its length is.
  size_t lengthOffset = 0;
};

struct Layout {
  pmix_data_type_t type;
  Kind kind;
  size_t size;
  Placement placement = Placement::kInline;
  std::vector<Field> fields = {};
};

// Data arrays nested deeper than this are not followed.
constexpr unsigned kMaxDepth = 128;

// Null for a type that has no public layout.
const Layout* find(pmix_data_type_t type);

// [type, kind, size, fitsInValue, [[name, type, isArray], ...]] for each type.
Datum describeAll();

}  // namespace types

// Cpusets and topologies hold hwloc's objects. They cross to JS as text, through the hwloc that libpmix uses.
#pragma once

#include <stdexcept>
#include <string>

#include "arena.h"
#include "datum.h"

namespace hwloc {

// A list such as "0-3,8".
Datum describeBitmap(const void* bitmap);
Datum describeTopology(void* topology);

// Both throw std::invalid_argument for text that hwloc refuses.
void* parseBitmap(const std::string& list, Arena& arena);
void* parseTopology(const std::string& xml, Arena& arena);

}  // namespace hwloc

#include "hwloc.h"

#include <stdexcept>

#include "library.h"

namespace hwloc {

Datum describeBitmap(const void* bitmap) {
  char* list = nullptr;
  if (!bitmap || LIB_AS(hwloc_bitmap_list_asprintf, int(char**, const void*))(&list, bitmap) < 0) return {};
  std::unique_ptr<char, Free> owned(list);
  return Datum::string(list);
}

Datum describeTopology(void* topology) {
  char* xml = nullptr;
  int length = 0;
  auto& exportXml = LIB_AS(hwloc_topology_export_xmlbuffer, int(void*, char**, int*, unsigned long));
  if (!topology || exportXml(topology, &xml, &length, 0) != 0) return {};
  Datum text = Datum::string(xml);
  LIB_AS(hwloc_free_xmlbuffer, void(void*, char*))(topology, xml);
  return text;
}

void* parseBitmap(const std::string& list, Arena& arena) {
  void* bitmap = LIB_AS(hwloc_bitmap_alloc, void*())();
  if (!bitmap) throw std::invalid_argument("this libpmix has no hwloc, which cpusets need");
  arena.defer([bitmap] { LIB_AS(hwloc_bitmap_free, void(void*))(bitmap); });
  if (LIB_AS(hwloc_bitmap_list_sscanf, int(void*, const char*))(bitmap, list.c_str()) != 0) {
    throw std::invalid_argument("a cpuset takes a list of CPUs such as '0-3,8'");
  }
  return bitmap;
}

void* parseTopology(const std::string& xml, Arena& arena) {
  void* topology = nullptr;
  if (LIB_AS(hwloc_topology_init, int(void**))(&topology) != 0) {
    throw std::invalid_argument("this libpmix has no hwloc, which topologies need");
  }
  arena.defer([topology] { LIB_AS(hwloc_topology_destroy, void(void*))(topology); });
  constexpr int kKeepAll = 0;
  LIB_AS(hwloc_topology_set_io_types_filter, int(void*, int))(topology, kKeepAll);
  auto& setXml = LIB_AS(hwloc_topology_set_xmlbuffer, int(void*, const char*, int));
  if (setXml(topology, xml.c_str(), static_cast<int>(xml.size() + 1)) != 0 ||
      LIB_AS(hwloc_topology_load, int(void*))(topology) != 0) {
    throw std::invalid_argument("a topology takes XML that hwloc exported");
  }
  return topology;
}

}  // namespace hwloc

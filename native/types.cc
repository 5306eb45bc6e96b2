#include "types.h"

#include <array>

namespace types {
namespace {

namespace later = pmix_abi;
constexpr auto kBoxed = Placement::kBoxed;
constexpr auto kOnlyInArrays = Placement::kOnlyInArrays;

#define FIELD(name, member, type) \
  Field { name, type, offsetof(Struct, member) }
#define SAME(member, type) FIELD(#member, member, type)
#define ARRAY(name, member, length, type) \
  Field { name, type, offsetof(Struct, member), offsetof(Struct, length) }
#define STRUCT(type, CType, placement, ...)                                         \
  {                                                                                 \
    using Struct = CType;                                                           \
    all.push_back({type, Kind::kStruct, sizeof(Struct), placement, {__VA_ARGS__}}); \
  }

void addScalars(std::vector<Layout>& all) {
  auto add = [&](Kind kind, size_t size, std::initializer_list<pmix_data_type_t> codes) {
    for (pmix_data_type_t code : codes) all.push_back({code, kind, size});
  };
  add(Kind::kNothing, sizeof(void*), {PMIX_UNDEF, PMIX_POINTER});
  add(Kind::kBool, sizeof(bool), {PMIX_BOOL});
  add(Kind::kSigned, 1, {PMIX_INT8});
  add(Kind::kSigned, 2, {PMIX_INT16});
  add(Kind::kSigned, 4, {PMIX_INT, PMIX_INT32, PMIX_PID, PMIX_STATUS});
  add(Kind::kSigned, sizeof(long), {kLong, PMIX_TIME});
  add(Kind::kUnsigned, 1,
      {PMIX_BYTE, PMIX_UINT8, PMIX_PERSIST, PMIX_SCOPE, PMIX_DATA_RANGE, PMIX_COMMAND, PMIX_PROC_STATE,
       PMIX_ALLOC_DIRECTIVE, PMIX_JOB_STATE, PMIX_LINK_STATE, later::kResourceBlockDirective,
       later::kAllocInheritance});
  add(Kind::kUnsigned, 2,
      {PMIX_UINT16, PMIX_DATA_TYPE, PMIX_IOF_CHANNEL, PMIX_LOCTYPE, PMIX_STOR_ACCESS_TYPE});
  add(Kind::kUnsigned, 4, {PMIX_UINT, PMIX_UINT32, PMIX_PROC_RANK, PMIX_INFO_DIRECTIVES});
  add(Kind::kUnsigned, 8, {PMIX_DEVTYPE, PMIX_STOR_MEDIUM, PMIX_STOR_ACCESS, PMIX_STOR_PERSIST});
  add(Kind::kUnsigned, sizeof(size_t), {kCount});
  add(Kind::kBigSigned, 8, {PMIX_INT64});
  add(Kind::kBigUnsigned, 8, {PMIX_UINT64, PMIX_SIZE});
  add(Kind::kFloat, sizeof(float), {PMIX_FLOAT});
  add(Kind::kFloat, sizeof(double), {PMIX_DOUBLE});
  add(Kind::kString, sizeof(char*), {PMIX_STRING});
  add(Kind::kFixedString, sizeof(pmix_key_t), {kKey});
  add(Kind::kFixedString, 1, {kChar});
  add(Kind::kArgv, sizeof(char**), {kArgv});
  add(Kind::kBytes, sizeof(pmix_byte_object_t),
      {PMIX_BYTE_OBJECT, PMIX_COMPRESSED_STRING, PMIX_COMPRESSED_BYTE_OBJECT, PMIX_REGEX});
  add(Kind::kBitmap, sizeof(void*), {kBitmap});
  add(Kind::kHwlocTopology, sizeof(void*), {kHwlocTopology});
  all.push_back({PMIX_PROC_NSPACE, Kind::kFixedString, sizeof(pmix_nspace_t), kBoxed});
  all.push_back({PMIX_DATA_BUFFER, Kind::kDataBuffer, sizeof(pmix_data_buffer_t), kBoxed});
  all.push_back({PMIX_DATA_ARRAY, Kind::kDataArray, sizeof(pmix_data_array_t), kBoxed});
  all.push_back({PMIX_VALUE, Kind::kValue, sizeof(pmix_value_t), kOnlyInArrays});
}

void addJobStructs(std::vector<Layout>& all) {
  STRUCT(PMIX_TIMEVAL, timeval, Placement::kInline, FIELD("seconds", tv_sec, kLong),
         FIELD("microseconds", tv_usec, kLong))
  STRUCT(PMIX_ENVAR, pmix_envar_t, Placement::kInline, FIELD("name", envar, PMIX_STRING),
         SAME(value, PMIX_STRING), SAME(separator, kChar))
  STRUCT(PMIX_PROC, pmix_proc_t, kBoxed, SAME(nspace, PMIX_PROC_NSPACE), SAME(rank, PMIX_PROC_RANK))
  STRUCT(PMIX_INFO, pmix_info_t, kOnlyInArrays, SAME(key, kKey), SAME(flags, PMIX_INFO_DIRECTIVES),
         SAME(value, PMIX_VALUE))
  STRUCT(PMIX_PDATA, pmix_pdata_t, kOnlyInArrays, SAME(proc, PMIX_PROC), SAME(key, kKey),
         SAME(value, PMIX_VALUE))
  STRUCT(PMIX_APP, pmix_app_t, kOnlyInArrays, FIELD("command", cmd, PMIX_STRING), SAME(argv, kArgv),
         SAME(env, kArgv), SAME(cwd, PMIX_STRING), FIELD("count", maxprocs, PMIX_INT),
         ARRAY("info", info, ninfo, PMIX_INFO))
  STRUCT(PMIX_QUERY, pmix_query_t, kOnlyInArrays, SAME(keys, kArgv),
         ARRAY("qualifiers", qualifiers, nqual, PMIX_INFO))
  STRUCT(PMIX_PROC_INFO, pmix_proc_info_t, kBoxed, SAME(proc, PMIX_PROC), SAME(hostname, PMIX_STRING),
         FIELD("executable", executable_name, PMIX_STRING), SAME(pid, PMIX_PID),
         FIELD("exitCode", exit_code, PMIX_INT), SAME(state, PMIX_PROC_STATE))
  STRUCT(PMIX_REGATTR, pmix_regattr_t, kBoxed, SAME(name, PMIX_STRING), FIELD("key", string, kKey),
         SAME(type, PMIX_DATA_TYPE), SAME(description, kArgv))
  STRUCT(later::kNodePid, later::NodePid, kBoxed, SAME(hostname, PMIX_STRING),
         FIELD("nodeId", nodeid, PMIX_UINT32), SAME(pid, PMIX_PID))
  STRUCT(later::kRegex2, later::Regex2, kBoxed, SAME(type, PMIX_STRING), SAME(data, PMIX_BYTE_OBJECT))
}

void addHardwareStructs(std::vector<Layout>& all) {
  STRUCT(PMIX_COORD, pmix_coord_t, kBoxed, SAME(view, PMIX_UINT8),
         ARRAY("coordinates", coord, dims, PMIX_UINT32))
  STRUCT(PMIX_PROC_CPUSET, pmix_cpuset_t, kBoxed, SAME(source, PMIX_STRING), FIELD("cpus", bitmap, kBitmap))
  STRUCT(PMIX_TOPO, pmix_topology_t, kBoxed, SAME(source, PMIX_STRING),
         FIELD("xml", topology, kHwlocTopology))
  STRUCT(PMIX_GEOMETRY, pmix_geometry_t, kBoxed, SAME(fabric, kCount), SAME(uuid, PMIX_STRING),
         FIELD("osName", osname, PMIX_STRING), ARRAY("coordinates", coordinates, ncoords, PMIX_COORD))
  STRUCT(PMIX_DEVICE_DIST, pmix_device_distance_t, kBoxed, SAME(uuid, PMIX_STRING),
         FIELD("osName", osname, PMIX_STRING), SAME(type, PMIX_DEVTYPE),
         FIELD("minDistance", mindist, PMIX_UINT16), FIELD("maxDistance", maxdist, PMIX_UINT16))
  STRUCT(PMIX_ENDPOINT, pmix_endpoint_t, kBoxed, SAME(uuid, PMIX_STRING),
         FIELD("osName", osname, PMIX_STRING), FIELD("address", endpt, PMIX_BYTE_OBJECT))
  STRUCT(later::kDevice, later::Device, kBoxed, SAME(uuid, PMIX_STRING), FIELD("osName", osname, PMIX_STRING),
         SAME(type, PMIX_DEVTYPE))
  STRUCT(later::kResourceUnit, later::ResourceUnit, kBoxed, SAME(type, PMIX_DEVTYPE), SAME(count, kCount))
}

void addStatisticsStructs(std::vector<Layout>& all) {
  STRUCT(later::kProcStats, later::ProcStats, kBoxed, SAME(node, PMIX_STRING), SAME(proc, PMIX_PROC),
         SAME(pid, PMIX_PID), FIELD("command", cmd, PMIX_STRING), SAME(state, kChar),
         SAME(time, PMIX_TIMEVAL), SAME(percentCpu, PMIX_FLOAT), SAME(priority, PMIX_INT32),
         SAME(threads, PMIX_UINT16), SAME(pss, PMIX_FLOAT), SAME(vsize, PMIX_FLOAT), SAME(rss, PMIX_FLOAT),
         SAME(peakVsize, PMIX_FLOAT), SAME(processor, PMIX_UINT16), SAME(sampleTime, PMIX_TIMEVAL))
  STRUCT(later::kDiskStats, later::DiskStats, kBoxed, SAME(disk, PMIX_STRING),
         SAME(readsCompleted, PMIX_UINT64), SAME(readsMerged, PMIX_UINT64), SAME(sectorsRead, PMIX_UINT64),
         SAME(millisecondsReading, PMIX_UINT64), SAME(writesCompleted, PMIX_UINT64),
         SAME(writesMerged, PMIX_UINT64), SAME(sectorsWritten, PMIX_UINT64),
         SAME(millisecondsWriting, PMIX_UINT64), SAME(iosInProgress, PMIX_UINT64),
         SAME(millisecondsIo, PMIX_UINT64), SAME(weightedMillisecondsIo, PMIX_UINT64))
  STRUCT(later::kNetStats, later::NetStats, kBoxed, SAME(interface, PMIX_STRING),
         SAME(bytesReceived, PMIX_UINT64), SAME(packetsReceived, PMIX_UINT64),
         SAME(receiveErrors, PMIX_UINT64), SAME(bytesSent, PMIX_UINT64), SAME(packetsSent, PMIX_UINT64),
         SAME(sendErrors, PMIX_UINT64))
  STRUCT(later::kNodeStats, later::NodeStats, kBoxed, SAME(node, PMIX_STRING), SAME(load1, PMIX_FLOAT),
         SAME(load5, PMIX_FLOAT), SAME(load15, PMIX_FLOAT), SAME(totalMemory, PMIX_FLOAT),
         SAME(freeMemory, PMIX_FLOAT), SAME(buffers, PMIX_FLOAT), SAME(cached, PMIX_FLOAT),
         SAME(swapCached, PMIX_FLOAT), SAME(swapTotal, PMIX_FLOAT), SAME(swapFree, PMIX_FLOAT),
         SAME(mapped, PMIX_FLOAT), SAME(sampleTime, PMIX_TIMEVAL),
         ARRAY("disks", disks, diskCount, later::kDiskStats),
         ARRAY("networks", networks, networkCount, later::kNetStats))
}

struct Table {
  std::vector<Layout> all;
  std::array<const Layout*, kHwlocTopology + 1> byType{};

  Table() {
    addScalars(all);
    addJobStructs(all);
    addHardwareStructs(all);
    addStatisticsStructs(all);
    for (const Layout& layout : all) byType[layout.type] = &layout;
  }
};

// Never destroyed: libpmix's thread can outlive static destructors.
const Table& table() {
  static const Table* instance = new Table();
  return *instance;
}

const char* kindName(Kind kind) {
  static const char* const names[] = {"nothing",     "bool",  "signed", "unsigned",    "bigSigned",
                                      "bigUnsigned", "float", "string", "fixedString", "argv",
                                      "bytes",       "bytes", "string", "string",      "value",
                                      "dataArray",   "struct"};
  static_assert(std::size(names) == static_cast<size_t>(Kind::kStruct) + 1);
  return names[static_cast<size_t>(kind)];
}

}  // namespace

const Layout* find(pmix_data_type_t type) {
  return type < table().byType.size() ? table().byType[type] : nullptr;
}

Datum describeAll() {
  Datum::List described;
  for (const Layout& layout : table().all) {
    Datum::List fields;
    for (const Field& field : layout.fields) {
      fields.push_back(Datum::list(Datum::string(field.name), Datum::number(field.type),
                                   Datum::flag(field.lengthOffset != 0)));
    }
    described.push_back(Datum::list(Datum::number(layout.type), Datum::string(kindName(layout.kind)),
                                    Datum::number(layout.size),
                                    Datum::flag(layout.placement != kOnlyInArrays), std::move(fields)));
  }
  return described;
}

}  // namespace types

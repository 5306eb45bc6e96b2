// The PMIx types and constants, the same whichever headers from 4.2 on the addon is built against.
// Nothing links to libpmix, so its helper macros, which call into it, must not be used.
#pragma once

#include <pmix.h>
#include <pmix_server.h>
#include <pmix_tool.h>
#include <pmix_version.h>
#include <sys/time.h>

#include <cstddef>
#include <cstdint>

static_assert(PMIX_VERSION_MAJOR > 4 || (PMIX_VERSION_MAJOR == 4 && PMIX_VERSION_MINOR >= 2),
              "The PMIx headers must be version 4.2 or later");

// What only some versions declare.
namespace pmix_abi {

constexpr pmix_data_type_t kProcStats = 61, kDiskStats = 62, kNetStats = 63, kNodeStats = 64, kDevice = 70,
                           kResourceBlockDirective = 71, kResourceUnit = 72, kNodePid = 73, kRegex2 = 74,
                           kAllocInheritance = 75;

struct Device {
  char* uuid;
  char* osname;
  uint64_t type;
};

struct ResourceUnit {
  uint64_t type;
  size_t count;
};

struct NodePid {
  char* hostname;
  uint32_t nodeid;
  pid_t pid;
};

struct Regex2 {
  char* type;
  pmix_byte_object_t data;
};

struct ProcStats {
  char* node;
  pmix_proc_t proc;
  pid_t pid;
  char* cmd;
  char state;
  timeval time;
  float percentCpu;
  int32_t priority;
  uint16_t threads;
  float pss, vsize, rss, peakVsize;
  uint16_t processor;
  timeval sampleTime;
};

struct DiskStats {
  char* disk;
  uint64_t readsCompleted, readsMerged, sectorsRead, millisecondsReading, writesCompleted, writesMerged,
      sectorsWritten, millisecondsWriting, iosInProgress, millisecondsIo, weightedMillisecondsIo;
};

struct NetStats {
  char* interface;
  uint64_t bytesReceived, packetsReceived, receiveErrors, bytesSent, packetsSent, sendErrors;
};

struct NodeStats {
  char* node;
  float load1, load5, load15, totalMemory, freeMemory, buffers, cached, swapCached, swapTotal, swapFree,
      mapped;
  timeval sampleTime;
  DiskStats* disks;
  size_t diskCount;
  NetStats* networks;
  size_t networkCount;
};

#ifdef PMIX_NODE_STATS
static_assert(kProcStats == PMIX_PROC_STATS && sizeof(ProcStats) == sizeof(pmix_proc_stats_t));
static_assert(kDiskStats == PMIX_DISK_STATS && sizeof(DiskStats) == sizeof(pmix_disk_stats_t));
static_assert(kNetStats == PMIX_NET_STATS && sizeof(NetStats) == sizeof(pmix_net_stats_t));
static_assert(kNodeStats == PMIX_NODE_STATS && sizeof(NodeStats) == sizeof(pmix_node_stats_t));
#endif

#if PMIX_VERSION_MAJOR >= 7
static_assert(kDevice == PMIX_DEVICE && sizeof(Device) == sizeof(pmix_device_t));
static_assert(kResourceUnit == PMIX_RESOURCE_UNIT && sizeof(ResourceUnit) == sizeof(pmix_resource_unit_t));
static_assert(kNodePid == PMIX_NODE_PID && sizeof(NodePid) == sizeof(pmix_node_pid_t));
static_assert(kRegex2 == PMIX_REGEX2 && sizeof(Regex2) == sizeof(pmix_regex2_t));
static_assert(offsetof(Regex2, data) == offsetof(pmix_regex2_t, bytes));
static_assert(kResourceBlockDirective == PMIX_RESBLOCK_DIRECTIVE);
static_assert(kAllocInheritance == PMIX_ALLOC_INHERIT);
#endif

}  // namespace pmix_abi

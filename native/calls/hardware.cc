// The node's processors and devices, and the fabrics between nodes.
#include "../operation.h"

namespace {

// The tree stays libpmix's. Whose the name is depends on the version, so it is asked for by a name of ours.
pmix_status_t borrowTopology(pmix_topology_t& topology) {
  static char hwloc[] = "hwloc";
  topology = {hwloc, nullptr};
  pmix_status_t status = LIB(PMIx_Load_topology)(&topology);
  topology.source = hwloc;
  return status;
}

Result takeCpuset(pmix_status_t status, pmix_cpuset_t& cpuset) {
  if (status != PMIX_SUCCESS) return status;
  Datum copy = decode::one(PMIX_PROC_CPUSET, &cpuset);
  LIB(PMIx_Cpuset_destruct)(&cpuset);
  return {status, std::move(copy)};
}

// libpmix finds a fabric again by its index, so the struct need not outlive a call.
Result takeFabric(pmix_status_t status, pmix_fabric_t& fabric) {
  return {status, Datum::list(Datum::number(static_cast<double>(fabric.index)),
                              decode::takeInfo(fabric.info, fabric.ninfo))};
}

pmix_fabric_t fabricAt(size_t index) {
  pmix_fabric_t fabric{};
  fabric.index = index;
  return fabric;
}

}  // namespace

OPERATION(loadTopology, kComputing) {
  bool describe = args.flag();
  return blocking([=]() -> Result {
    pmix_topology_t topology;
    pmix_status_t status = borrowTopology(topology);
    return {status, describe && status == PMIX_SUCCESS ? decode::one(PMIX_TOPO, &topology) : Datum()};
  });
}

// Here, so that the thread in question is the caller's. It crashes unless the topology has been loaded.
OPERATION(getCpuset, kHere) {
  auto envelope = args.integer<pmix_bind_envelope_t>();
  return blocking([=] {
    pmix_cpuset_t cpuset{};
    return takeCpuset(LIB(PMIx_Get_cpuset)(&cpuset, envelope), cpuset);
  });
}

OPERATION(parseCpusetString, kHere) {
  char* text = args.string();
  return blocking([=] {
    pmix_cpuset_t cpuset{};
    return takeCpuset(LIB(PMIx_Parse_cpuset_string)(text, &cpuset), cpuset);
  });
}

OPERATION(getRelativeLocality, kHere) {
  char* first = args.string();
  char* second = args.string();
  return blocking([=]() -> Result {
    pmix_locality_t shared = 0;
    pmix_status_t status = LIB(PMIx_Get_relative_locality)(first, second, &shared);
    // Before 7 it fills in the answer and still reports that it could not.
    return {status != PMIX_ERROR && shared ? PMIX_SUCCESS : status, Datum::number(shared)};
  });
}

OPERATION(computeDistances, kComputing) {
  auto* given = args.one<pmix_topology_t>(PMIX_TOPO);
  auto* cpuset = args.one<pmix_cpuset_t>(PMIX_PROC_CPUSET);
  auto info = args.info();
  auto* own = args.arena()->zeroed<pmix_topology_t>();
  auto onDistances = [](pmix_status_t status, pmix_device_distance_t* distances, size_t count, Ticket ticket,
                        pmix_release_cbfunc_t release, void* releaseData) {
    Datum copy = decode::array(PMIX_DEVICE_DIST, distances, count);
    if (release) release(releaseData);
    complete(ticket, {status, std::move(copy)});
  };
  return [=](Ticket ticket) {
    // Given no topology, libpmix before 7 reports any failure as a bad parameter.
    pmix_status_t status = given ? PMIX_SUCCESS : borrowTopology(*own);
    if (status != PMIX_SUCCESS) return status;
    return LIB(PMIx_Compute_distances_nb)(given ? given : own, cpuset, info.data, info.size, onDistances,
                                          ticket);
  };
}

// Before 7 the non-blocking forms report the host's refusal as success.
OPERATION(fabricRegister, kAlone) {
  auto info = args.info();
  return blocking([=] {
    pmix_fabric_t fabric{};
    return takeFabric(LIB(PMIx_Fabric_register)(&fabric, info.data, info.size), fabric);
  });
}

OPERATION(fabricUpdate, kAlone) {
  auto index = args.integer<size_t>();
  return blocking([=] {
    pmix_fabric_t fabric = fabricAt(index);
    return takeFabric(LIB(PMIx_Fabric_update)(&fabric), fabric);
  });
}

OPERATION(fabricDeregister, kComputing) {
  auto index = args.integer<size_t>();
  return blocking([=] {
    pmix_fabric_t fabric = fabricAt(index);
    return LIB(PMIx_Fabric_deregister)(&fabric);
  });
}

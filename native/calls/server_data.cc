// The data that a host moves for its server: other nodes' requests, and the processes' output.
#include "../operation.h"

OPERATION(dmodexRequest, kHere) {
  pmix_proc_t* proc = args.proc();
  auto onData = [](pmix_status_t status, char* data, size_t size, Ticket ticket) {
    complete(ticket, {status, Datum::bytes(data, size)});
  };
  return [=](Ticket ticket) { return LIB(PMIx_server_dmodex_request)(proc, onData, ticket); };
}

OPERATION(collectJobInfo, kInOrder) {
  using Collect = pmix_status_t(pmix_proc_t*, size_t, pmix_data_buffer_t*);
  auto procs = args.procs();
  return blocking([=]() -> Result {
    pmix_data_buffer_t buffer{};
    pmix_status_t status = LIB_AS(PMIx_server_collect_job_info, Collect)(procs.data, procs.size, &buffer);
    return {status, Datum::adoptBytes(buffer.base_ptr, buffer.bytes_used)};
  });
}

OPERATION(iofDeliver, kHere) {
  pmix_proc_t* source = args.proc();
  auto channel = args.integer<pmix_iof_channel_t>();
  pmix_byte_object_t* output = args.bytes();
  auto info = args.info();
  return [=](Ticket ticket) {
    return LIB(PMIx_server_IOF_deliver)(source, channel, output, info.data, info.size, onStatus, ticket);
  };
}

OPERATION(iofFlowControl, kHere) {
  using Control = pmix_status_t(const pmix_proc_t*, pmix_iof_channel_t, bool, const pmix_info_t*, size_t,
                                pmix_op_cbfunc_t, void*);
  pmix_proc_t* source = args.proc();
  auto channel = args.integer<pmix_iof_channel_t>();
  bool paused = args.flag();
  auto info = args.info();
  return [=](Ticket ticket) {
    return LIB_AS(PMIx_server_IOF_flow_control, Control)(source, channel, paused, info.data, info.size,
                                                         onStatus, ticket);
  };
}

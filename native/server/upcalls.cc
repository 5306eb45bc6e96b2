#include "upcalls.h"

#include <cstring>
#include <map>
#include <string_view>

#include "answers.h"

namespace upcalls {
namespace {

using namespace answers;
using Entry = void (*)();
using Proc = const pmix_proc_t*;
using Info = const pmix_info_t*;

Datum bytesOf(const pmix_byte_object_t* object) {
  return object ? Datum::bytes(object->bytes, object->size) : Datum::bytes(nullptr, 0);
}

// Every request starts with its directives and the process that it is from or about.
template <typename... Rest>
Datum request(Proc proc, Info info, size_t count, Rest... rest) {
  return Datum::list(decode::info(info, count), decode::proc(proc), std::move(rest)...);
}

template <typename... Rest>
Datum requestFrom(Proc caller, Info info, size_t count, Rest... rest) {
  admission::User user = caller ? admission::userOf(*caller) : std::nullopt;
  return Datum::list(withTrueUser(info, count, user), decode::proc(caller), std::move(rest)...);
}

pmix_status_t clientConnected(Proc proc, void*, pmix_info_t* info, size_t count, pmix_op_cbfunc_t done,
                              void* data) {
  return ask("clientConnected", requestFrom(proc, info, count), withStatus(done, data));
}

pmix_status_t clientFinalized(Proc proc, void*, pmix_op_cbfunc_t done, void* data) {
  return ask("clientFinalized", request(proc, nullptr, 0), withStatus(done, data));
}

pmix_status_t abort(Proc proc, void*, int status, const char* message, pmix_proc_t* targets,
                    size_t targetCount, pmix_op_cbfunc_t done, void* data) {
  return ask("abort",
             request(proc, nullptr, 0, Datum::number(status), Datum::string(message),
                     decode::procs(targets, targetCount)),
             withStatus(done, data));
}

// The contribution becomes the host's to free.
pmix_status_t fence(Proc procs, size_t procCount, Info info, size_t count, char* contribution, size_t size,
                    pmix_modex_cbfunc_t done, void* data) {
  return ask(
      "fence",
      request(nullptr, info, count, decode::procs(procs, procCount), Datum::adoptBytes(contribution, size)),
      withBytes(done, data));
}

pmix_status_t directModex(Proc target, Info info, size_t count, pmix_modex_cbfunc_t done, void* data) {
  return ask("directModex", request(target, info, count), withBytes(done, data));
}

pmix_status_t publish(Proc proc, Info info, size_t count, pmix_op_cbfunc_t done, void* data) {
  return ask("publish", requestFrom(proc, info, count), withStatus(done, data));
}

pmix_status_t lookup(Proc proc, char** keys, Info info, size_t count, pmix_lookup_cbfunc_t done, void* data) {
  return ask("lookup", requestFrom(proc, info, count, decode::argv(keys)), withPublished(done, data));
}

pmix_status_t unpublish(Proc proc, char** keys, Info info, size_t count, pmix_op_cbfunc_t done, void* data) {
  return ask("unpublish", requestFrom(proc, info, count, decode::argv(keys)), withStatus(done, data));
}

pmix_status_t spawn(Proc proc, Info info, size_t count, const pmix_app_t* apps, size_t appCount,
                    pmix_spawn_cbfunc_t done, void* data) {
  return ask("spawn", requestFrom(proc, info, count, decode::array(PMIX_APP, apps, appCount)),
             withNspace(done, data));
}

pmix_status_t connect(Proc procs, size_t procCount, Info info, size_t count, pmix_op_cbfunc_t done,
                      void* data) {
  return ask("connect", request(nullptr, info, count, decode::procs(procs, procCount)),
             withStatus(done, data));
}

// For versions that free the request when its PMIX_TIMEOUT is up, although the host still has it.
pmix_status_t connectUntilTimeout(Proc procs, size_t procCount, Info info, size_t count,
                                  pmix_op_cbfunc_t done, void* data) {
  Answer answer = withStatus(done, data);
  for (Info entry = info; entry != info + count; entry++) {
    if (strcmp(entry->key, PMIX_TIMEOUT) != 0 || !entry->value.data.uint32) continue;
    answer = unlessLate(std::chrono::seconds(entry->value.data.uint32), answer);
  }
  return ask("connect", request(nullptr, info, count, decode::procs(procs, procCount)), answer);
}

pmix_status_t disconnect(Proc procs, size_t procCount, Info info, size_t count, pmix_op_cbfunc_t done,
                         void* data) {
  return ask("disconnect", request(nullptr, info, count, decode::procs(procs, procCount)),
             withStatus(done, data));
}

pmix_status_t registerEvents(pmix_status_t* codes, size_t codeCount, Info info, size_t count,
                             pmix_op_cbfunc_t done, void* data) {
  return ask("registerEvents", request(nullptr, info, count, decode::array(PMIX_STATUS, codes, codeCount)),
             withStatus(done, data));
}

// An upcall "at once" tells the host, and grants the request without waiting for its answer.
pmix_status_t registerEventsAtOnce(pmix_status_t* codes, size_t codeCount, Info info, size_t count,
                                   pmix_op_cbfunc_t, void*) {
  registerEvents(codes, codeCount, info, count, nullptr, nullptr);
  return PMIX_OPERATION_SUCCEEDED;
}

pmix_status_t deregisterEvents(pmix_status_t* codes, size_t codeCount, pmix_op_cbfunc_t done, void* data) {
  return ask("deregisterEvents", request(nullptr, nullptr, 0, decode::array(PMIX_STATUS, codes, codeCount)),
             withStatus(done, data));
}

pmix_status_t notifyEvent(pmix_status_t code, Proc source, pmix_data_range_t range, pmix_info_t* info,
                          size_t count, pmix_op_cbfunc_t done, void* data) {
  return ask("notifyEvent", request(source, info, count, Datum::number(code), Datum::number(range)),
             withStatus(done, data));
}

pmix_status_t notifyEventAtOnce(pmix_status_t code, Proc source, pmix_data_range_t range, pmix_info_t* info,
                                size_t count, pmix_op_cbfunc_t, void*) {
  notifyEvent(code, source, range, info, count, nullptr, nullptr);
  return PMIX_OPERATION_SUCCEEDED;
}

pmix_status_t query(pmix_proc_t* proc, pmix_query_t* queries, size_t queryCount, pmix_info_cbfunc_t done,
                    void* data) {
  return ask("query", request(proc, nullptr, 0, decode::array(PMIX_QUERY, queries, queryCount)),
             withInfo(done, data));
}

void log(Proc proc, Info entries, size_t entryCount, Info info, size_t count, pmix_op_cbfunc_t done,
         void* data) {
  ask("log", requestFrom(proc, info, count, decode::info(entries, entryCount)), withStatus(done, data));
}

pmix_status_t allocate(Proc proc, pmix_alloc_directive_t directive, Info info, size_t count,
                       pmix_info_cbfunc_t done, void* data) {
  return ask("allocate", requestFrom(proc, info, count, Datum::number(directive)), withInfo(done, data));
}

pmix_status_t jobControl(Proc proc, Proc targets, size_t targetCount, Info info, size_t count,
                         pmix_info_cbfunc_t done, void* data) {
  return ask("jobControl", requestFrom(proc, info, count, decode::procs(targets, targetCount)),
             withInfo(done, data));
}

pmix_status_t monitor(Proc proc, Info watched, pmix_status_t error, Info info, size_t count,
                      pmix_info_cbfunc_t done, void* data) {
  return ask("monitor", requestFrom(proc, info, count, decode::info(watched, 1), Datum::number(error)),
             withInfo(done, data));
}

pmix_status_t getCredential(Proc proc, Info info, size_t count, pmix_credential_cbfunc_t done, void* data) {
  return ask("getCredential", requestFrom(proc, info, count), withCredential(done, data));
}

pmix_status_t validateCredential(Proc proc, const pmix_byte_object_t* credential, Info info, size_t count,
                                 pmix_validation_cbfunc_t done, void* data) {
  return ask("validateCredential", requestFrom(proc, info, count, bytesOf(credential)),
             withValidation(done, data));
}

pmix_status_t iofPull(Proc sources, size_t sourceCount, Info info, size_t count, pmix_iof_channel_t channels,
                      pmix_op_cbfunc_t done, void* data) {
  return ask("iofPull",
             request(nullptr, info, count, decode::procs(sources, sourceCount), Datum::number(channels)),
             withStatus(done, data));
}

pmix_status_t iofPullAtOnce(Proc sources, size_t sourceCount, Info info, size_t count,
                            pmix_iof_channel_t channels, pmix_op_cbfunc_t, void*) {
  iofPull(sources, sourceCount, info, count, channels, nullptr, nullptr);
  return PMIX_OPERATION_SUCCEEDED;
}

pmix_status_t pushStdin(Proc proc, Proc targets, size_t targetCount, Info info, size_t count,
                        const pmix_byte_object_t* input, pmix_op_cbfunc_t done, void* data) {
  return ask("pushStdin", requestFrom(proc, info, count, decode::procs(targets, targetCount), bytesOf(input)),
             withStatus(done, data));
}

pmix_status_t fabric(Proc proc, pmix_fabric_operation_t operation, Info info, size_t count,
                     pmix_info_cbfunc_t done, void* data) {
  return ask("fabric", requestFrom(proc, info, count, Datum::number(operation)), withInfo(done, data));
}

pmix_status_t sessionControl(Proc proc, uint32_t session, Info info, size_t count, pmix_info_cbfunc_t done,
                             void* data) {
  return ask("sessionControl", requestFrom(proc, info, count, Datum::number(session)), withInfo(done, data));
}

pmix_status_t resourceBlock(Proc proc, uint8_t directive, const char* block, const void* units,
                            size_t unitCount, Info info, size_t count, pmix_op_cbfunc_t done, void* data) {
  return ask("resourceBlock",
             requestFrom(proc, info, count, Datum::number(directive), Datum::string(block),
                         decode::array(pmix_abi::kResourceUnit, units, unitCount)),
             withStatus(done, data));
}

// Naming the type has the compiler check the function against the headers.
template <typename Function>
Entry entry(Function function) {
  return reinterpret_cast<Entry>(function);
}

Entry find(std::string_view handler) {
  static const std::map<std::string_view, Entry> entries = {
      {"clientConnected", entry<pmix_server_client_connected2_fn_t>(clientConnected)},
      {"clientFinalized", entry<pmix_server_client_finalized_fn_t>(clientFinalized)},
      {"abort", entry<pmix_server_abort_fn_t>(abort)},
      {"fence", entry<pmix_server_fencenb_fn_t>(fence)},
      {"directModex", entry<pmix_server_dmodex_req_fn_t>(directModex)},
      {"publish", entry<pmix_server_publish_fn_t>(publish)},
      {"lookup", entry<pmix_server_lookup_fn_t>(lookup)},
      {"unpublish", entry<pmix_server_unpublish_fn_t>(unpublish)},
      {"spawn", entry<pmix_server_spawn_fn_t>(spawn)},
      {"connect", entry<pmix_server_connect_fn_t>(connect)},
      {"connectUntilTimeout", entry<pmix_server_connect_fn_t>(connectUntilTimeout)},
      {"disconnect", entry<pmix_server_disconnect_fn_t>(disconnect)},
      {"registerEvents", entry<pmix_server_register_events_fn_t>(registerEvents)},
      {"registerEventsAtOnce", entry<pmix_server_register_events_fn_t>(registerEventsAtOnce)},
      {"deregisterEvents", entry<pmix_server_deregister_events_fn_t>(deregisterEvents)},
      {"notifyEvent", entry<pmix_server_notify_event_fn_t>(notifyEvent)},
      {"notifyEventAtOnce", entry<pmix_server_notify_event_fn_t>(notifyEventAtOnce)},
      {"query", entry<pmix_server_query_fn_t>(query)},
      {"toolConnected", entry<pmix_server_tool_connection_fn_t>(toolConnected)},
      {"toolConnectedGuarded", entry<pmix_server_tool_connection_fn_t>(toolConnectedGuarded)},
      {"log", entry<pmix_server_log_fn_t>(log)},
      {"allocate", entry<pmix_server_alloc_fn_t>(allocate)},
      {"jobControl", entry<pmix_server_job_control_fn_t>(jobControl)},
      {"monitor", entry<pmix_server_monitor_fn_t>(monitor)},
      {"getCredential", entry<pmix_server_get_cred_fn_t>(getCredential)},
      {"validateCredential", entry<pmix_server_validate_cred_fn_t>(validateCredential)},
      {"iofPull", entry<pmix_server_iof_fn_t>(iofPull)},
      {"iofPullAtOnce", entry<pmix_server_iof_fn_t>(iofPullAtOnce)},
      {"pushStdin", entry<pmix_server_stdin_fn_t>(pushStdin)},
      {"group", entry<pmix_server_grp_fn_t>(group)},
      {"fabric", entry<pmix_server_fabric_fn_t>(fabric)},
      {"sessionControl", entry(sessionControl)},
      {"resourceBlock", entry(resourceBlock)},
  };
  auto found = entries.find(handler);
  if (found == entries.end()) throw std::invalid_argument("there is no such upcall");
  return found->second;
}

}  // namespace

Datum withTrueUser(Info info, size_t count, admission::User user) {
  std::vector<pmix_info_t> entries;
  for (Info entry = info; info && entry != info + count; entry++) {
    bool namesUser = !strcmp(entry->key, PMIX_USERID);
    if (namesUser && !user) continue;
    pmix_value_t& value = entries.emplace_back(*entry).value;
    if (!namesUser) continue;
    value.type = PMIX_UINT32;
    value.data.uint32 = *user;
  }
  return decode::info(entries.data(), entries.size());
}

Module::Module(Args& args) : host_(args.listener()) {
  // libpmix copies as many slots as it knows of, so there is room for those of later versions.
  constexpr size_t kSlots = 128;
  auto names = args.array<char*>(PMIX_STRING);
  auto* entries = args.arena()->zeroed<Entry>(kSlots);
  for (size_t slot = 0; slot < names.size && slot < kSlots; slot++) {
    if (names.data[slot]) entries[slot] = find(names.data[slot]);
  }
  table_ = reinterpret_cast<pmix_server_module_t*>(entries);
  answerOnLibraryThread_ = args.flag();
}

pmix_server_module_t* Module::open() const {
  answers::open(host_, answerOnLibraryThread_);
  return table_;
}

}  // namespace upcalls

// Put, commit, fence and get.
#include <atomic>
#include <stdexcept>
#include <string_view>
#include <unordered_map>

#include "../group_list.h"
#include "../operation.h"
#include "../sockets.h"

namespace {

void onValue(pmix_status_t status, pmix_value_t* value, Ticket ticket) {
  complete(ticket, {status, status == PMIX_SUCCESS ? decode::takeValue(value) : Datum()});
}

void onLentValue(pmix_status_t status, pmix_value_t* value, Ticket ticket) {
  complete(ticket, {status, status == PMIX_SUCCESS ? decode::value(value) : Datum()});
}

// Many gets that complete as one, with a value or a status for each.
struct Batch {
  struct Slot {
    Batch* batch;
    size_t index;
  };

  Ticket ticket;
  // Gets to one process share one reply.
  bool hasSeveralReplies;
  std::vector<Slot> slots;
  Datum::List results;
  std::atomic<size_t> unfinished;

  void finishOne() {
    if (--unfinished == 0) complete(ticket, {PMIX_SUCCESS, std::move(results)});
  }

  static void onValue(pmix_status_t status, pmix_value_t* value, void* data) {
    auto [batch, index] = *static_cast<Slot*>(data);
    if (batch->hasSeveralReplies) sockets::acknowledge();
    batch->results[index] = status == PMIX_SUCCESS && value ? decode::takeValue(value)
                                                            : Datum::number(status ? status : PMIX_ERROR);
    batch->finishOne();
  }
};

// Some of a process's values, picked from the answer to a get without a key.
struct Selection {
  Ticket ticket;
  Span<char*> keys;

  // Null for a key that is missing, or that is there twice: only a get by key tells which of the two counts.
  Datum::List from(const pmix_data_array_t& all) const {
    std::unordered_map<std::string_view, const pmix_value_t*> byKey(all.size);
    for (size_t index = 0; index < all.size; index++) {
      const pmix_info_t& entry = static_cast<const pmix_info_t*>(all.array)[index];
      auto [place, isFirst] = byKey.emplace(entry.key, &entry.value);
      if (!isFirst) place->second = nullptr;
    }
    Datum::List values;
    for (size_t index = 0; index < keys.size; index++)
      values.push_back(decode::value(byKey[keys.data[index]]));
    return values;
  }

  static void onAll(pmix_status_t status, pmix_value_t* all, void* data) {
    const auto& selection = *static_cast<Selection*>(data);
    Datum::List values;
    if (status == PMIX_SUCCESS && all) {
      const pmix_data_array_t* entries = all->type == PMIX_DATA_ARRAY ? all->data.darray : nullptr;
      if (entries && entries->type == PMIX_INFO) values = selection.from(*entries);
      LIB(PMIx_Value_destruct)(all);
      free(all);
    }
    complete(selection.ticket, {status, std::move(values)});
  }
};

}  // namespace

OPERATION(put, kInOrder) {
  auto scope = args.integer<pmix_scope_t>();
  char* key = args.key();
  pmix_value_t* value = args.value();
  return blocking([=] { return LIB(PMIx_Put)(scope, key, value); });
}

OPERATION(commit, kInOrder) {
  return blocking([] { return LIB(PMIx_Commit)(); });
}

OPERATION(fence, kHere) {
  auto procs = args.procs();
  auto info = args.info();
  return [=](Ticket ticket) {
    groupList::Search search(groupList::Search::kAtReturn);
    return LIB(PMIx_Fence_nb)(procs.data, procs.size, info.data, info.size, onStatus, ticket);
  };
}

OPERATION(get, kHere) {
  pmix_proc_t* proc = args.proc();
  char* key = args.key();
  auto info = args.info();
  return [=](Ticket ticket) { return groupList::get<onValue>(proc, key, info, ticket); };
}

// The non-blocking form, for the requests that make it wait, or that it answers with a value it still owns.
OPERATION(getAlone, kAlone) {
  pmix_proc_t* proc = args.proc();
  char* key = args.key();
  auto info = args.info();
  auto get = args.flag() ? groupList::get<onLentValue> : groupList::get<onValue>;
  return [=](Ticket ticket) { return get(proc, key, info, ticket); };
}

// Only for what libpmix answers by itself. On 7 finalize never returns while this waits for the server
// (test/upstream/get-at-finalize.c).
OPERATION(getBlocking, kAlone) {
  pmix_proc_t* proc = args.proc();
  char* key = args.key();
  auto info = args.info();
  return blocking([=]() -> Result {
    pmix_value_t* value = nullptr;
    groupList::Search search(groupList::Search::kAtFirstFree);
    pmix_status_t status = LIB(PMIx_Get)(proc, key, info.data, info.size, &value);
    return {status, status == PMIX_SUCCESS ? decode::takeValue(value) : Datum()};
  });
}

// Request i is for procs[procIndexes[i]] and keys[i].
OPERATION(getMany, kHere) {
  auto procs = args.procs();
  auto procIndexes = args.array<uint32_t>(PMIX_UINT32);
  auto keys = args.array<char*>(PMIX_STRING);
  auto info = args.info();
  if (procIndexes.size != keys.size) throw std::invalid_argument("each key needs a process");
  Batch* batch = args.arena()->make<Batch>();
  batch->hasSeveralReplies = procs.size > 1;
  batch->results.resize(keys.size);
  for (size_t index = 0; index < keys.size; index++) {
    if (procIndexes.data[index] >= procs.size) throw std::invalid_argument("each key needs a process");
    batch->slots.push_back({batch, index});
  }
  return [=](Ticket ticket) {
    batch->ticket = ticket;
    batch->unfinished = keys.size + 1;
    for (Batch::Slot& slot : batch->slots) {
      pmix_status_t status = groupList::get<Batch::onValue>(&procs.data[procIndexes.data[slot.index]],
                                                            keys.data[slot.index], info, &slot);
      if (status != PMIX_SUCCESS) Batch::onValue(status, nullptr, &slot);
    }
    batch->finishOne();
    return PMIX_SUCCESS;
  };
}

OPERATION(getSelection, kHere) {
  pmix_proc_t* proc = args.proc();
  Selection* selection = args.arena()->make<Selection>();
  selection->keys = args.array<char*>(PMIX_STRING);
  auto info = args.info();
  return [=](Ticket ticket) {
    selection->ticket = ticket;
    return groupList::get<Selection::onAll>(proc, nullptr, info, selection);
  };
}

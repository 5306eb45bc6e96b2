// libpmix 5 and 6 search their list of groups on the caller's thread, with no lock, while their own thread
// takes a destructed group off it (test/upstream/group-list.c). Between unlinking the entry and wiping it,
// that thread frees the group's id. It is held up there until the searches under way are over.
#pragma once

#include <shared_mutex>

#include "answered_gets.h"
#include "operation.h"

namespace groupList {

// Lives while this thread is in a call that searches the list.
class Search {
 public:
  // A get may go on to wait for libpmix's thread. Its search is over when it first frees something.
  enum End { kAtReturn, kAtFirstFree };

  explicit Search(End end);
  ~Search();

 private:
  std::shared_lock<std::shared_timed_mutex> lock_;
};

template <pmix_value_cbfunc_t callback>
pmix_status_t get(const pmix_proc_t* proc, const char* key, Span<pmix_info_t> info, void* data) {
  Search search(Search::kAtFirstFree);
  answeredGets::noteStart();
  pmix_status_t status =
      LIB(PMIx_Get_nb)(proc, key, info.data, info.size, answeredGets::noting<callback>, data);
  if (status != PMIX_SUCCESS) answeredGets::noteRefusal();
  return status;
}

pmix_status_t destruct(const char* id, Span<pmix_info_t> info, Ticket ticket);

}  // namespace groupList

// Hands an upcall to JS, and its answer back through the callback that libpmix gave.
#pragma once

#include "../requests.h"

namespace answers {

// `onLibraryThread` is for versions whose callbacks touch connections on whichever thread calls them.
void open(Listener host, bool onLibraryThread);

// Returns once libpmix's thread has taken in the answers given so far.
void flush();

// Calls libpmix back, and completes the ticket when libpmix no longer needs the answer's data.
using Deliver = std::function<void(Ticket)>;

// Reads the data of an answer from `results`, which is null for a failure.
using Answer = std::function<Deliver(pmix_status_t status, Args* results)>;

// Posts [handler, arguments]. JS replies with a status, and on success with the data that `answer` reads.
pmix_status_t ask(const char* handler, Datum arguments, Answer answer);

template <typename T>
T* present(T* given) {
  if (!given) throw std::invalid_argument("the answer lacks its data");
  return given;
}

// For callbacks that have no release function, yet may read their arguments later on libpmix's thread.
void releaseLater(Ticket ticket);

// One for each kind of callback. libpmix passes a null one where it wants no answer.
Answer withStatus(pmix_op_cbfunc_t callback, void* data);
Answer withInfo(pmix_info_cbfunc_t callback, void* data);
Answer withBytes(pmix_modex_cbfunc_t callback, void* data);
Answer withPublished(pmix_lookup_cbfunc_t callback, void* data);
Answer withNspace(pmix_spawn_cbfunc_t callback, void* data);
Answer withCredential(pmix_credential_cbfunc_t callback, void* data);
Answer withValidation(pmix_validation_cbfunc_t callback, void* data);

// Drops an answer that might reach libpmix after a timer that it starts now.
Answer unlessLate(std::chrono::seconds timeout, Answer answer);

}  // namespace answers

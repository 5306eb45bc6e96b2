// When an answer comes, libpmix 5 and 6 go through all waiting gets and compare each with the first, whose
// description they free as soon as its callback returns (test/upstream/freed-get.c). So that block is kept
// until the others have had their turn.
#pragma once

#include "operation.h"

namespace answeredGets {

void noteStart();
void noteRefusal();
void noteAnswer();

// For each block that libpmix frees. True if it has been taken over.
bool keeps(void* block);

// What libpmix has to call in place of `callback`.
template <pmix_value_cbfunc_t callback>
void noting(pmix_status_t status, pmix_value_t* value, void* data) {
  callback(status, value, data);
  noteAnswer();
}

}  // namespace answeredGets

// The launcher's store of published values.
#include "../operation.h"

OPERATION(publish, kHere) {
  auto info = args.info();
  return [=](Ticket ticket) { return LIB(PMIx_Publish_nb)(info.data, info.size, onStatus, ticket); };
}

OPERATION(lookup, kHere) {
  char** keys = args.argv();
  auto info = args.info();
  auto onFound = [](pmix_status_t status, pmix_pdata_t* found, size_t count, Ticket ticket) {
    complete(ticket, {status, decode::array(PMIX_PDATA, found, count)});
  };
  return [=](Ticket ticket) { return LIB(PMIx_Lookup_nb)(keys, info.data, info.size, onFound, ticket); };
}

OPERATION(unpublish, kHere) {
  char** keys = args.argv();
  auto info = args.info();
  return [=](Ticket ticket) { return LIB(PMIx_Unpublish_nb)(keys, info.data, info.size, onStatus, ticket); };
}

// Constructing and destructing groups.
#include "../group_list.h"
#include "../operation.h"

OPERATION(groupConstruct, kHere) {
  char* id = args.nspace();
  auto procs = args.procs();
  auto info = args.info();
  return [=](Ticket ticket) {
    return LIB(PMIx_Group_construct_nb)(id, procs.data, procs.size, info.data, info.size, onInfo, ticket);
  };
}

OPERATION(groupConstructBlocking, kAlone) {
  char* id = args.nspace();
  auto procs = args.procs();
  auto info = args.info();
  return blocking([=]() -> Result {
    pmix_info_t* results = nullptr;
    size_t count = 0;
    pmix_status_t status =
        LIB(PMIx_Group_construct)(id, procs.data, procs.size, info.data, info.size, &results, &count);
    return {status, decode::takeInfo(results, count)};
  });
}

OPERATION(groupDestruct, kHere) {
  char* id = args.nspace();
  auto info = args.info();
  return [=](Ticket ticket) { return groupList::destruct(id, info, ticket); };
}

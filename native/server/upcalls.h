// The functions of libpmix's server module, each of which becomes a request to JS.
#pragma once

#include "../args.h"

namespace upcalls {

class Module {
 public:
  // Reads the listener, the upcall's name or null for each slot, and whether to answer on libpmix's thread.
  explicit Module(Args& args);

  // Directs upcalls to the listener from now on, and returns the table to give libpmix.
  pmix_server_module_t* open() const;

 private:
  Listener host_;
  bool answerOnLibraryThread_;
  pmix_server_module_t* table_;
};

pmix_status_t group(pmix_group_operation_t operation, char id[], const pmix_proc_t procs[], size_t procCount,
                    const pmix_info_t info[], size_t count, pmix_info_cbfunc_t callback, void* data);

// For libpmix 4 and 5 only, whose records it reads.
void toolConnectedGuarded(pmix_info_t* info, size_t count, pmix_tool_connection_cbfunc_t callback,
                          void* data);

}  // namespace upcalls

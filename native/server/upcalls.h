// The functions of libpmix's server module, each of which becomes a request to JS.
#pragma once

#include "../args.h"
#include "admission.h"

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

// A caller's directives, in which PMIX_USERID is the kernel's word and not the caller's, or else left out.
Datum withTrueUser(const pmix_info_t* info, size_t count, admission::User user);

pmix_status_t group(pmix_group_operation_t operation, char id[], const pmix_proc_t procs[], size_t procCount,
                    const pmix_info_t info[], size_t count, pmix_info_cbfunc_t callback, void* data);

void toolConnected(pmix_info_t* info, size_t count, pmix_tool_connection_cbfunc_t callback, void* data);

// For versions that crash when they give up on a tool's connection. They hear only of tools that are accepted
// and still there.
void toolConnectedGuarded(pmix_info_t* info, size_t count, pmix_tool_connection_cbfunc_t callback,
                          void* data);

}  // namespace upcalls

// libpmix offers no say in the connections that it accepts, and does not tell which sockets are its own. So
// its calls to a few functions of the C library are sent here instead, through the table that the dynamic
// linker filled in. No other code of the process is affected.
#pragma once

namespace imports {

// Has the loaded libpmix call `replacement` where it calls `name`. False if that could not be done.
bool redirect(const char* name, void* replacement);

template <typename Function>
bool redirect(const char* name, Function* replacement) {
  return redirect(name, reinterpret_cast<void*>(replacement));
}

}  // namespace imports

// Starts and waits for processes. Node's own way takes an end by a real-time signal for status 0, passes only
// UTF-8, and can set neither limits, ignored signals nor processors. Each function gives -errno for a
// failure.
#pragma once

#include <napi.h>

namespace children {

// Node gives its children sockets in place of pipes, and a program cannot open /dev/stdout when that is one.
Napi::Value openPipe(const Napi::CallbackInfo& call);
Napi::Value start(const Napi::CallbackInfo& call);
Napi::Value reap(const Napi::CallbackInfo& call);

}  // namespace children

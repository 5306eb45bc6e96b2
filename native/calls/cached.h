// A get that the JS thread answers by itself, while it has libpmix's loop.
#pragma once

#include <napi.h>

// (nspace, rank, key): the value in libpmix's cache, or null if it is not there or would have to be waited
// for.
Napi::Value getCached(const Napi::CallbackInfo& call);

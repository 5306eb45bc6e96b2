// Memory that the processes of one node share through a file.
#pragma once

#include <napi.h>

// (path, bytes): an ArrayBuffer over the file, which is made if need be. Null if that fails.
Napi::Value shareFile(const Napi::CallbackInfo& call);

// (cells, index): ends the operation awaitChange on that cell, in all processes.
void announceChange(const Napi::CallbackInfo& call);

// Values that the processes of one node leave for each other in shared memory: see src/client/board.ts.
#pragma once

#include <napi.h>

// (slot, entry): writes the entry as libpmix would hand it out. False if it does not fit.
Napi::Value writeNote(const Napi::CallbackInfo& call);

// (slots, width): the entry at the start of each `width` bytes, or null where there is none.
Napi::Value readNotes(const Napi::CallbackInfo& call);

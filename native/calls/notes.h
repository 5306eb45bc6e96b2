// Values that the processes of one node leave for each other in shared memory: see src/client/board.ts.
#pragma once

#include <napi.h>

// (entry): its bytes, from which it reads as libpmix would hand it out.
Napi::Value makeNote(const Napi::CallbackInfo& call);

// (slots, width): the entry at the start of each `width` bytes, or null where there is none.
Napi::Value readNotes(const Napi::CallbackInfo& call);

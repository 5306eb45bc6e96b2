#include "notes.h"

#include <cstring>

#include "../decode.h"
#include "../encode.h"

Napi::Value writeNote(const Napi::CallbackInfo& call) {
  auto slot = call[0].As<Napi::Uint8Array>();
  Arena arena;
  std::string flat;
  decode::one(PMIX_INFO, encode::one(PMIX_INFO, call[1], arena)).flatten(flat);
  bool fits = flat.size() <= slot.ByteLength();
  if (fits) memcpy(slot.Data(), flat.data(), flat.size());
  return Napi::Boolean::New(call.Env(), fits);
}

Napi::Value readNotes(const Napi::CallbackInfo& call) {
  auto slots = call[0].As<Napi::Uint8Array>();
  size_t width = call[1].As<Napi::Number>().Uint32Value();
  std::string_view all(reinterpret_cast<const char*>(slots.Data()), slots.ByteLength());
  Datum::List notes;
  for (size_t at = 0; width && at < all.size(); at += width) {
    std::string_view slot = all.substr(at, width);
    notes.push_back(Datum::unflatten(slot));
  }
  return Datum(std::move(notes)).toJs(call.Env());
}

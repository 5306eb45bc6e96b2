#include "notes.h"

#include "../decode.h"
#include "../encode.h"

Napi::Value makeNote(const Napi::CallbackInfo& call) {
  Arena arena;
  std::string flat;
  decode::one(PMIX_INFO, encode::one(PMIX_INFO, call[0], arena)).flatten(flat);
  return Datum::bytes(flat.data(), flat.size()).toJs(call.Env());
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

#include "cached.h"

#include <atomic>
#include <cstring>

#include "../group_list.h"
#include "../progress.h"
#include "../role.h"

namespace {

struct Lookup {
  Lookup() {
    strcpy(optional.key, PMIX_OPTIONAL);
    optional.value.type = PMIX_BOOL;
    optional.value.data.flag = true;
  }

  pmix_proc_t proc{};
  pmix_key_t key{};
  pmix_info_t optional{};
  Datum value;
  // The loop can be taken back before the answer, so whichever of caller and callback is second frees this.
  std::atomic<bool> isLeft{false};

  static void onValue(pmix_status_t status, pmix_value_t* value, void* data) {
    auto* lookup = static_cast<Lookup*>(data);
    if (status == PMIX_SUCCESS) lookup->value = decode::takeValue(value);
    if (lookup->isLeft.exchange(true)) delete lookup;
  }
};

template <size_t size>
void copyText(Napi::Value text, char (&target)[size]) {
  NAPI_THROW_IF_FAILED_VOID(text.Env(), napi_get_value_string_utf8(text.Env(), text, target, size, nullptr));
}

}  // namespace

Napi::Value getCached(const Napi::CallbackInfo& call) {
  Napi::Env env = call.Env();
  auto delay = role::delayFinalize();
  if (!progress::isBorrowed() || !role::isActive()) return env.Null();
  auto lookup = std::make_unique<Lookup>();
  copyText(call[0], lookup->proc.nspace);
  lookup->proc.rank = call[1].As<Napi::Number>().Uint32Value();
  copyText(call[2], lookup->key);
  if (groupList::get<Lookup::onValue>(&lookup->proc, lookup->key, {&lookup->optional, 1}, lookup.get()))
    return env.Null();
  progress::runOnce();
  if (lookup->isLeft.exchange(true)) return std::move(lookup->value).toJs(env);
  lookup.release();
  return env.Null();
}

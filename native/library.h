// The process's one libpmix, opened at run time.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "abi.h"

namespace library {

struct Loaded {
  std::string path;
  std::string version;
};

// Opens a file or soname, unless a library is open already. Throws std::runtime_error with the reason.
Loaded load(const std::string& name);
std::optional<Loaded> loaded();
bool isLoaded();

// A function of libpmix or of a library that it links to, or null.
void* symbol(const char* name);

template <typename Signature>
class Function;

template <typename Return, typename... Parameters>
class Function<Return (*)(Parameters...)> {
 public:
  explicit Function(const char* name) : address_(reinterpret_cast<Return (*)(Parameters...)>(symbol(name))) {}

  // A function that this version lacks answers "not supported", or zero if it returns no status.
  Return operator()(Parameters... parameters) const {
    if (address_) return address_(parameters...);
    if constexpr (std::is_same_v<Return, pmix_status_t>) {
      return PMIX_ERR_NOT_SUPPORTED;
    } else {
      return Return();
    }
  }

 private:
  Return (*address_)(Parameters...);
};

}  // namespace library

// LIB(PMIx_Commit)() calls the loaded library. LIB_AS gives the signature where the oldest headers lack it.
#define LIB_AS(name, ...)                                                            \
  ([]() -> const auto& {                                                             \
    static const library::Function<std::add_pointer_t<__VA_ARGS__>> function(#name); \
    return function;                                                                 \
  }())
#define LIB(name) LIB_AS(name, decltype(name))

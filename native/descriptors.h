// Children and clients may not take a process's last descriptors, which it needs to report the shortage and
// clean up.
#pragma once

#include <sys/resource.h>

namespace descriptors {

// For one that has just been opened, and so has the lowest number that was free.
inline bool isReserved(int descriptor) {
  constexpr rlim_t kReserved = 24;
  rlimit limit;
  return getrlimit(RLIMIT_NOFILE, &limit) == 0 && descriptor + kReserved >= limit.rlim_cur;
}

}  // namespace descriptors

#include "losses.h"

#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <map>
#include <mutex>
#include <utility>

#include "../imports.h"
#include "../sockets.h"

namespace losses {
namespace {

// Never destroyed: libpmix's thread can outlive static destructors.
std::mutex& mutex = *new std::mutex;
uint64_t reported = 1;
// By descriptor and direction, how many losses had been reported when this one was last held back.
auto& heldAt = *new std::map<std::pair<int, bool>, uint64_t>;

// libpmix tries a ready socket once in each turn. So if it has been told of no loss since its last try, this
// turn has had none.
ssize_t passOrHoldBack(ssize_t result, int descriptor, bool writes) {
  int error = errno;
  bool isLoss = result < 0 ? error != EAGAIN && error != EINTR : result == 0 && !writes;
  if (isLoss && sockets::isFromClient(descriptor)) {
    std::lock_guard lock(mutex);
    if (std::exchange(heldAt[{descriptor, writes}], reported) != reported) {
      errno = EAGAIN;
      return -1;
    }
    reported++;
  }
  errno = error;
  return result;
}

ssize_t readInTurn(int descriptor, void* buffer, size_t size) {
  return passOrHoldBack(read(descriptor, buffer, size), descriptor, false);
}

ssize_t writeInTurn(int descriptor, const iovec* parts, int count) {
  return passOrHoldBack(writev(descriptor, parts, count), descriptor, true);
}

}  // namespace

void spaceOut() {
  [[maybe_unused]] static bool done =
      imports::redirect("read", readInTurn) && imports::redirect("writev", writeInTurn);
}

}  // namespace losses

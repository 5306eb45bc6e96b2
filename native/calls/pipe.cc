// Node gives its children sockets in place of pipes, and a program cannot open /dev/stdout when that is a
// socket.
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "../operation.h"

// The payload is the read end and the write end, or errno.
OPERATION(pipe, kHere) {
  return blocking([] {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return Result(PMIX_ERR_OUT_OF_RESOURCE, Datum::number(errno));
    return Result(PMIX_SUCCESS, Datum::list(Datum::number(ends[0]), Datum::number(ends[1])));
  });
}

// For LD_PRELOAD in a client: leaves the server time to note a finalize before the connection ends
// (test/upstream/missed-finalize.c).
#include <sys/syscall.h>
#include <unistd.h>

int shutdown(int socket, int how) {
  usleep(500000);
  return syscall(SYS_shutdown, socket, how);
}

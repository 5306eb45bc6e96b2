#include "trial.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <ctime>
#include <optional>
#include <utility>

#include "imports.h"
#include "role.h"

namespace {

constexpr int kPollsPerSecond = 10;
// The copy's end of the pipe. An exit status would be lost where SIGCHLD is ignored or libpmix reaps.
constexpr int kReport = 0;

[[noreturn]] void report(pmix_status_t status) { _exit(write(kReport, &status, sizeof status) < 0); }

// How libpmix hands work to its thread.
void onEventActive(void*, int, short) { report(PMIX_ERR_WOULD_BLOCK); }

[[noreturn]] void runCopy(const std::function<void()>& work, int pipeEnd, pid_t parent) {
  // Node's handlers would act for the parent. A fault kills even when its signal is blocked.
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  signal(SIGABRT, SIG_DFL);
  prctl(PR_SET_DUMPABLE, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  dup2(pipeEnd, kReport);
  close(STDERR_FILENO);
#ifdef SYS_close_range
  // A socket that the parent closes would stay open meanwhile.
  syscall(SYS_close_range, kReport + 1, ~0U, 0);
#endif
  try {
    imports::redirect("event_active", onEventActive);
    work();
  } catch (...) {
    _exit(1);
  }
  report(PMIX_SUCCESS);
}

// With ECHILD too: then someone else has reaped it.
bool hasEnded(pid_t child, int* status, int options) {
  pid_t found;
  while ((found = waitpid(child, status, options)) < 0 && errno == EINTR) {
  }
  return found != 0;
}

std::chrono::nanoseconds cpuTimeOf(pid_t child) {
  clockid_t clock;
  timespec time{};
  if (clock_getcpuclockid(child, &clock) == 0) clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// Gives nothing if the copy used up its time or stood still for `stillSeconds`. Those are counted in polls,
// so that a job that is suspended as a whole loses none.
std::optional<pmix_status_t> watch(pid_t child, int pipeEnd, std::chrono::seconds cpuLimit,
                                   int stillSeconds) {
  pollfd ending{pipeEnd, POLLIN, 0};
  std::chrono::nanoseconds used{};
  int exitStatus = 0, stillPolls = 0;
  while (!hasEnded(child, &exitStatus, poll(&ending, 1, 1000 / kPollsPerSecond) > 0 ? 0 : WNOHANG)) {
    auto before = std::exchange(used, cpuTimeOf(child));
    stillPolls = used == before ? stillPolls + 1 : 0;
    if (role::isActive() && used < cpuLimit && stillPolls < stillSeconds * kPollsPerSecond) continue;
    kill(child, SIGKILL);
    hasEnded(child, nullptr, 0);
    if (!role::isActive()) return PMIX_ERR_INIT;
    return std::nullopt;
  }
  pmix_status_t status;
  if (read(pipeEnd, &status, sizeof status) == sizeof status) return status;
  return WIFSIGNALED(exitStatus) && WTERMSIG(exitStatus) == SIGKILL ? PMIX_ERR_TIMEOUT
                                                                    : PMIX_ERR_UNPACK_FAILURE;
}

}  // namespace

pmix_status_t runTrial(const std::function<void()>& work, std::chrono::seconds cpuLimit) {
  // A lock that another thread held at the fork stays locked in that copy, and is likely free in the next.
  // The copy sleeps on it, or spins if it is one of AddressSanitizer's allocator.
  for (int stillSeconds : {1, 3, 9}) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) return PMIX_ERR_OUT_OF_RESOURCE;
    pid_t parent = getpid(), child = fork();
    if (child == 0) runCopy(work, ends[1], parent);
    close(ends[1]);
    auto status = child < 0 ? PMIX_ERR_OUT_OF_RESOURCE : watch(child, ends[0], cpuLimit, stillSeconds);
    close(ends[0]);
    if (status) return *status;
  }
  return PMIX_ERR_TIMEOUT;
}

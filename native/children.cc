#include "children.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "datum.h"
#include "descriptors.h"

namespace children {
namespace {

// All is prepared, since the child shares this process's memory until it has its program.
struct Plan {
  // The file, the folder and then the words, as `args` has them from its third on.
  std::vector<char*> args;
  std::vector<char*> env;
  // Pairs of the child's number and this process's.
  std::vector<int> descriptors;
  bool leadsSession;
  std::vector<unsigned long> processors;
  sigset_t ignored;
  rlimit openFiles;
  volatile int failure = 0;
};

// Each string ends in a NUL.
std::vector<char*> stringsIn(Napi::Value value) {
  auto bytes = value.As<Napi::Buffer<char>>();
  char *start = bytes.Data(), *end = start + bytes.Length();
  if (start != end && end[-1] != '\0') throw std::invalid_argument("the last string has no end");
  std::vector<char*> strings;
  for (; start != end; start += strlen(start) + 1) strings.push_back(start);
  strings.push_back(nullptr);
  return strings;
}

std::vector<int> numbersIn(Napi::Value value) {
  auto numbers = value.As<Napi::Int32Array>();
  return {numbers.Data(), numbers.Data() + numbers.ElementLength()};
}

std::vector<unsigned long> maskOf(const std::vector<int>& processors) {
  constexpr unsigned kBits = 8 * sizeof(unsigned long);
  std::vector<unsigned long> mask;
  for (unsigned processor : processors) {
    if (processor / kBits >= mask.size()) mask.resize(processor / kBits + 1);
    mask[processor / kBits] |= 1UL << processor % kBits;
  }
  return mask;
}

void resetSignals(const sigset_t& ignored) {
  // Node has changed the first 31, and leaves the real-time ones as it got them.
  constexpr int kFirstRealTime = 32;
  for (int number = 1; number < NSIG; number++) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    bool staysIgnored = number >= kFirstRealTime && action.sa_handler == SIG_IGN;
    action = {};
    action.sa_handler = staysIgnored || sigismember(&ignored, number) == 1 ? SIG_IGN : SIG_DFL;
    sigaction(number, &action, nullptr);
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

// Returns only after a failure.
void become(const Plan& plan) {
  if (plan.leadsSession && setsid() < 0) return;
  for (size_t at = 0; at + 1 < plan.descriptors.size(); at += 2) {
    int theirs = plan.descriptors[at], ours = plan.descriptors[at + 1];
    if ((theirs == ours ? fcntl(ours, F_SETFD, 0) : dup2(ours, theirs)) < 0) return;
    // Node makes a standard stream non-blocking when it uses it, which few programs expect.
    if (theirs <= STDERR_FILENO) fcntl(theirs, F_SETFL, fcntl(theirs, F_GETFL) & ~O_NONBLOCK);
  }
  if (*plan.args[1] && chdir(plan.args[1]) != 0) return;
  const auto* mask = reinterpret_cast<const cpu_set_t*>(plan.processors.data());
  size_t maskSize = plan.processors.size() * sizeof(unsigned long);
  if (maskSize > 0 && sched_setaffinity(0, maskSize, mask) != 0) return;
  if (setrlimit(RLIMIT_NOFILE, &plan.openFiles) != 0) return;
  resetSignals(plan.ignored);
  // Unlike execve, this hands a script without a first line to the shell.
  execvpe(plan.args[0], &plan.args[2], plan.env.data());
}

// A fork would copy the tables of all of Node's memory, which takes long and can be refused.
[[gnu::noinline]] pid_t launch(Plan& plan) {
  pid_t pid = vfork();
  if (pid != 0) return pid;
  become(plan);
  plan.failure = errno;
  _exit(127);
}

}  // namespace

Napi::Value openPipe(const Napi::CallbackInfo& call) {
  int ends[2];
  bool isTwoWay = call[0].As<Napi::Boolean>();
  if (isTwoWay ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) : pipe2(ends, O_CLOEXEC))
    return Napi::Number::New(call.Env(), -errno);
  if (descriptors::isReserved(ends[1])) {
    for (int end : ends) close(end);
    return Napi::Number::New(call.Env(), -EMFILE);
  }
  return Datum::list(Datum::number(ends[0]), Datum::number(ends[1])).toJs(call.Env());
}

Napi::Value start(const Napi::CallbackInfo& call) {
  Plan plan;
  plan.args = stringsIn(call[0]);
  if (plan.args.size() < 4) throw std::invalid_argument("a child needs a file, a folder and a name");
  plan.env = stringsIn(call[1]);
  plan.descriptors = numbersIn(call[2]);
  plan.leadsSession = call[3].As<Napi::Boolean>();
  plan.processors = maskOf(numbersIn(call[4]));
  sigemptyset(&plan.ignored);
  for (int number : numbersIn(call[5])) sigaddset(&plan.ignored, number);
  double openFiles = call[6].As<Napi::Number>();
  getrlimit(RLIMIT_NOFILE, &plan.openFiles);
  if (openFiles >= 0 && openFiles < plan.openFiles.rlim_cur) plan.openFiles.rlim_cur = openFiles;

  // None of this process's handlers may run in the child.
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pid_t pid = launch(plan);
  int failure = pid < 0 ? errno : plan.failure;
  if (pid > 0 && failure) waitpid(pid, nullptr, 0);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return Napi::Number::New(call.Env(), failure ? -failure : pid);
}

Napi::Value reap(const Napi::CallbackInfo& call) {
  int status = 0;
  pid_t pid = waitpid(call[0].As<Napi::Number>().Int32Value(), &status, WNOHANG);
  if (pid == 0) return call.Env().Null();
  return Napi::Number::New(call.Env(), pid < 0 ? -errno : status);
}

}  // namespace children

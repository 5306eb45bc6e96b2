#include "admission.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "../descriptors.h"
#include "../imports.h"
#include "../library.h"
#include "../role.h"
#include "../sockets.h"
#include "owner.h"

namespace admission {
namespace {

// A caller writes its greeting at once, and is not accepted before the first of it has come. libpmix's thread
// waits for the rest.
constexpr std::chrono::milliseconds kPatience(5000), kPatienceWithOthers(250);

struct Holder {
  User user;
  // What a client was registered with.
  std::optional<Account> account;
};

using Ranks = std::map<pmix_rank_t, Holder>;

struct State {
  std::mutex mutex;
  Policy policy;
  std::map<std::string, Ranks> names;
  std::map<int, User> usersByConnection;
  std::map<int, std::pair<std::string, pmix_rank_t>> namesByConnection;
  // A descriptor to give up when there is no other. These two are for the thread that listens.
  int spare = -1;
  bool hasTurnedAway = false;
};

// Never destroyed: libpmix's thread can outlive static destructors.
State& state = *new State;

thread_local int lastRead = -1;

const role::AfterFinalize forgetAll([] {
  std::lock_guard lock(state.mutex);
  state.policy = {};
  state.names.clear();
  state.usersByConnection.clear();
  state.namesByConnection.clear();
  if (int spare = std::exchange(state.spare, -1); spare >= 0) close(spare);
  state.hasTurnedAway = false;
});

bool hasClientOf(uid_t user) {
  for (const auto& [nspace, ranks] : state.names) {
    for (const auto& [rank, holder] : ranks) {
      if (holder.account && holder.user == user) return true;
    }
  }
  return false;
}

// Nobody else is even listened to, since that takes the time of libpmix's one thread.
bool mayGreet(int connection, User user) {
  std::lock_guard lock(state.mutex);
  if (!user) return state.policy.remoteTools && owner::isElsewhere(connection);
  return user == geteuid() || state.policy.otherUsersTools || hasClientOf(*user);
}

const Holder* holderOf(const std::string& nspace, pmix_rank_t rank) {
  auto job = state.names.find(nspace);
  if (job == state.names.end()) return nullptr;
  auto entry = job->second.find(rank);
  return entry == job->second.end() ? nullptr : &entry->second;
}

bool isOpenTo(const std::string& nspace, User user) {
  auto job = state.names.find(nspace);
  auto isTheirs = [&](const auto& entry) { return entry.second.user == user; };
  return job == state.names.end() || std::all_of(job->second.begin(), job->second.end(), isTheirs);
}

// libpmix corrupts its record of a client whose security mode it does not have.
bool isOffered(const std::string& mode) {
  char* modes = LIB_AS(pmix_psec_base_get_available_modules, char*())();
  std::string listed = std::string(",") + (modes ? modes : "native") + ",";
  free(modes);
  return mode.find(',') == std::string::npos && listed.find("," + mode + ",") != std::string::npos;
}

bool mayEnter(const Greeting& greeting, User user) {
  const Holder* holder = holderOf(greeting.nspace, greeting.rank);
  if (holder && holder->user != user) return false;
  // From here on, libpmix's own check of the credential must not be left to fail.
  auto expected = holder && holder->account ? holder->account : greeting.tool;
  if (expected && greeting.credential && !(*greeting.credential == *expected)) return false;
  if (user == geteuid()) return true;
  // libpmix keeps the user that a tool states, and passes it on.
  if (user && greeting.tool && greeting.tool->uid != user) return false;
  if (holder && holder->account) return true;
  return greeting.tool && (!user || state.policy.otherUsersTools) && isOpenTo(greeting.nspace, user);
}

bool admit(int connection) {
  User user = owner::ofFarEnd(connection);
  if (!mayGreet(connection, user)) return false;
  auto greeting = Greeting::peek(connection, user == geteuid() ? kPatience : kPatienceWithOthers);
  if (!greeting || !isOffered(greeting->securityMode)) return false;
  std::lock_guard lock(state.mutex);
  if (!mayEnter(*greeting, user)) return false;
  if (!greeting->nspace.empty()) state.names[greeting->nspace].emplace(greeting->rank, Holder{user, {}});
  state.usersByConnection[connection] = user;
  state.namesByConnection[connection] = {greeting->nspace, greeting->rank};
  return true;
}

int openSpare() { return open("/dev/null", O_RDONLY | O_CLOEXEC); }

int listenAndAdopt(int descriptor, int backlog) {
  // A connection stays with the kernel until it has something to say, so a silent one holds nobody up.
  int seconds = 600;
  setsockopt(descriptor, IPPROTO_TCP, TCP_DEFER_ACCEPT, &seconds, sizeof seconds);
  sockets::adopt(descriptor, sockets::kListening);
  if (state.spare < 0) state.spare = openSpare();
  return listen(descriptor, backlog);
}

// libpmix would stop listening for good, and leave the caller waiting.
void turnAway(int listener, int connection) {
  if (state.spare >= 0) close(state.spare);
  if (connection < 0) connection = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
  if (connection >= 0) close(connection);
  state.spare = openSpare();
  if (std::exchange(state.hasTurnedAway, true)) return;
  fputs(
      "pmix: the server has no descriptor left for a process that wants to connect. "
      "Raise the hard limit on open files, ulimit -Hn.\n",
      stderr);
}

int acceptIfAdmitted(int listener, sockaddr* address, socklen_t* size) {
  int connection = accept4(listener, address, size, SOCK_CLOEXEC);
  if (connection < 0 && errno != EMFILE && errno != ENFILE) return connection;
  if (connection < 0 || descriptors::isReserved(connection)) {
    turnAway(listener, connection);
  } else if (admit(connection)) {
    sockets::adopt(connection, sockets::kFromClient);
    return connection;
  } else {
    close(connection);
  }
  errno = EAGAIN;
  return -1;
}

// libpmix uses this function for greetings alone.
ssize_t receiveAndNote(int connection, void* buffer, size_t size, int flags) {
  lastRead = connection;
  return recv(connection, buffer, size, flags);
}

}  // namespace

bool enforce(Policy policy) {
  static const bool isRedirected = imports::redirect("accept", acceptIfAdmitted) &&
                                   imports::redirect("listen", listenAndAdopt) &&
                                   imports::redirect("recv", receiveAndNote);
  std::lock_guard lock(state.mutex);
  state.policy = policy;
  return isRedirected && owner::canBeTold();
}

bool reserveForClient(const pmix_proc_t& proc, Account account) {
  std::lock_guard lock(state.mutex);
  // Of two registrations libpmix goes by the first.
  const Holder* holder = holderOf(proc.nspace, proc.rank);
  if (holder && (holder->user != account.uid || !(holder->account.value_or(account) == account)))
    return false;
  state.names[proc.nspace][proc.rank] = {account.uid, account};
  return true;
}

bool reserveForTool(const pmix_proc_t& proc, Caller caller) {
  std::lock_guard lock(state.mutex);
  if (state.names[proc.nspace].emplace(proc.rank, Holder{caller.user, {}}).first->second.user != caller.user)
    return false;
  state.namesByConnection[caller.connection] = {proc.nspace, proc.rank};
  return true;
}

void reserveForHost(const char* nspace) {
  std::lock_guard lock(state.mutex);
  state.names[nspace].emplace(PMIX_RANK_WILDCARD, Holder{geteuid(), {}});
}

void release(const pmix_proc_t& proc) {
  std::lock_guard lock(state.mutex);
  if (auto job = state.names.find(proc.nspace); job != state.names.end()) job->second.erase(proc.rank);
}

void release(const char* nspace) {
  std::lock_guard lock(state.mutex);
  state.names.erase(nspace);
}

std::vector<pmix_proc_t> connectedClients() {
  std::lock_guard lock(state.mutex);
  std::set<std::pair<std::string, pmix_rank_t>> names;
  for (const auto& [connection, name] : state.namesByConnection) {
    const Holder* holder = holderOf(name.first, name.second);
    if (holder && holder->account && sockets::isFromClient(connection)) names.insert(name);
  }
  std::vector<pmix_proc_t> clients;
  for (const auto& [nspace, rank] : names) {
    nspace.copy(clients.emplace_back().nspace, PMIX_MAX_NSLEN);
    clients.back().rank = rank;
  }
  return clients;
}

bool hangUpOn(const std::string& nspace, std::optional<pmix_rank_t> rank) {
  std::lock_guard lock(state.mutex);
  bool found = false;
  for (const auto& [connection, name] : state.namesByConnection) {
    bool isNamed = name.first == nspace && (!rank || name.second == rank);
    if (isNamed && sockets::hangUpOnClient(connection)) found = true;
  }
  return found;
}

std::optional<sockets::Traffic> trafficTo(const std::string& nspace) {
  std::lock_guard lock(state.mutex);
  for (const auto& [connection, name] : state.namesByConnection) {
    if (name.first != nspace) continue;
    if (auto traffic = sockets::trafficToClient(connection)) return traffic;
  }
  return std::nullopt;
}

User userOf(const pmix_proc_t& proc) {
  std::lock_guard lock(state.mutex);
  const Holder* holder = holderOf(proc.nspace, proc.rank);
  return holder ? holder->user : std::nullopt;
}

Caller latestCaller() {
  std::lock_guard lock(state.mutex);
  return {lastRead, state.usersByConnection[lastRead]};
}

}  // namespace admission

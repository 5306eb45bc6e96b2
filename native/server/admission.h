// Who may connect. libpmix believes the user id that a caller states, and before 7 it crashes on a client
// that states another than the registered one (test/upstream/server-faults.c). So each connection is judged
// as it is accepted, and libpmix never hears of those that are refused.
#pragma once

#include <vector>

#include "../abi.h"
#include "../sockets.h"
#include "greeting.h"

namespace admission {

// Nothing for a tool on another node.
using User = std::optional<uid_t>;

struct Caller {
  int connection;
  User user;
};

// Who is admitted beside this process's user and the users of registered clients.
struct Policy {
  bool otherUsersTools = false;
  bool remoteTools = false;
};

// Comes before libpmix listens. False if callers cannot be told apart here: it must not listen then.
[[nodiscard]] bool enforce(Policy policy);

// A name is only for its user, until it is released. False if it is another's.
[[nodiscard]] bool reserveForClient(const pmix_proc_t& proc, Account account);
[[nodiscard]] bool reserveForTool(const pmix_proc_t& proc, Caller caller);
// Keeps other users' tools from naming themselves into a namespace.
void reserveForHost(const char* nspace);
void release(const pmix_proc_t& proc);
void release(const char* nspace);

User userOf(const pmix_proc_t& proc);

// Whose greeting libpmix has just read. For the upcall that this leads to, on the same thread.
Caller latestCaller();

// The registered clients that have a connection, in order.
std::vector<pmix_proc_t> connectedClients();

// Ends the connections of a process, or without a rank of a job. False once libpmix has closed them all.
bool hangUpOn(const std::string& nspace, std::optional<pmix_rank_t> rank);

// Of the first open connection of a namespace.
std::optional<sockets::Traffic> trafficTo(const std::string& nspace);

}  // namespace admission

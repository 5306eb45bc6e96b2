// libpmix's own sockets. It would pass them on to child processes, and it leaves Nagle's algorithm on at both
// ends. Together with delayed acknowledgements, that holds the second of two messages in a row back for 40
// ms.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace sockets {

// From now on, adopts each connection that libpmix makes to a server.
void watchConnects();

enum Kind { kToServer, kListening, kFromClient };

// Notes a socket as libpmix's, keeps it from child processes, and has it send at once.
void adopt(int descriptor, Kind kind);

bool isFromClient(int descriptor);

// Ends a client's connection, unless libpmix is still greeting it. False once libpmix has closed it.
bool hangUpOnClient(int descriptor);

struct Traffic {
  // The bytes that the client's socket has taken so far, and those that wait in this one.
  uint64_t taken;
  int waiting;
};

// Nothing once libpmix has closed the connection.
std::optional<Traffic> trafficToClient(int descriptor);

// The latest connection to a server, or -1.
int ofServer();

// Acknowledges what the server has sent, which releases its next message.
void acknowledge();

// Whether there have been connections to servers, and all have been closed since.
bool areClosed();

// Keeps libpmix from noticing more requests from its clients. It can still send to them.
void ignoreClients();

// Finalize leaves a connection open while anything still refers to its client, who would then wait for as
// long as this process lives.
void hangUpOnClients();

// Ends libpmix's connections to a numeric host and port.
void hangUpOnServer(const std::string& host, const std::string& port);

void forget();

}  // namespace sockets

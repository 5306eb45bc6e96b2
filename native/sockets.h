// libpmix leaves Nagle's algorithm on at both ends of its connections. Together with delayed
// acknowledgements, that holds the second of two messages in a row back for 40 ms.
#pragma once

#include <string>
#include <vector>

namespace sockets {

// The descriptors of this process's TCP and UDP sockets.
std::vector<int> list();

// libpmix's sockets would otherwise stay open in child processes.
void closeOnExec();

// Takes the sockets that are not in `earlier` for libpmix's, and has them send at once. Connections
// inherit that from the socket that accepted them.
void adoptNewerThan(const std::vector<int>& earlier);

// Acknowledges what the server has sent, which releases its next message.
void acknowledge();

// Whether connections were adopted, and all have been closed since.
bool areClosed();

// Keeps libpmix from noticing more requests on the connections to a server's URI. It can still send on them.
// Hanging up instead would have it handle the loss of all clients at once, which can crash it.
void ignoreClients(const std::string& uri);

// Ends the connections that were accepted at the address in a server's URI. Finalize leaves a connection open
// while anything still refers to its client, who would then wait for as long as this process lives.
void hangUpOnClients(const std::string& uri);

// Ends this process's connections to a numeric host and port.
void hangUpOnServer(const std::string& host, const std::string& port);

void forget();

}  // namespace sockets

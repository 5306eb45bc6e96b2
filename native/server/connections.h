#pragma once

#include <string>

namespace connections {

// Ends the connections that were accepted at the address in a server's URI. Finalize leaves a connection open
// while anything still refers to its client, who would then wait for as long as this process lives.
void hangUp(const std::string& uri);

}  // namespace connections

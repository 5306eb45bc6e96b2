// Whom the far end of a TCP connection belongs to, by the kernel's account.
#pragma once

#include <sys/types.h>

#include <optional>

namespace owner {

// Nothing if the far socket is not open in this network namespace.
std::optional<uid_t> ofFarEnd(int connection);

// Whether the far end has an address that is not this node's.
bool isElsewhere(int connection);

// Whether the kernel answers such questions, and tells this process's user from all others.
bool canBeTold();

}  // namespace owner

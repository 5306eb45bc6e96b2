// Before 7 a server that finds two members of a collective gone in one turn of its loop completes that
// collective twice, and crashes (test/upstream/two-losses.c).
#pragma once

namespace losses {

// From now on, libpmix learns of at most one closed connection in each turn.
void spaceOut();

}  // namespace losses

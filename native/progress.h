// A call through libpmix's thread costs two wake-ups, which is most of a quick call's time. So a client's JS
// thread that waits on the spot borrows libpmix's event loop, and runs it itself. libpmix's thread sleeps
// meanwhile, in its call of event_base_loop. It takes the loop back as soon as another thread makes a call,
// and otherwise when the loop has not run for 2 to 4 ms. That is how long a borrower that blocks can hold
// libpmix up.
//
// PMIX_EXTERNAL_PROGRESS would need a thread of the addon's own for all other times, and libevent's private
// descriptor. It would also change libpmix for every other library in the process.
#pragma once

#include <thread>

namespace progress {

// From now until finalize, the loop can be lent.
void allowLending();

// Lends the loop after this pass. It does nothing unless libpmix's thread calls it, from a callback.
void lendTo(std::thread::id borrower);

// Whether the calling thread has the loop.
bool isBorrowed();

// Does all that is ready, without waiting. False if the calling thread does not have the loop.
bool run();

// The same for what is ready now. A message that this prepares is left unsent.
bool runOnce();

void giveBack();

}  // namespace progress

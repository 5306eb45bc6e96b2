// The addon's own threads, for libpmix calls that block. They are detached, so none holds up exit.
#pragma once

#include <chrono>
#include <functional>

namespace threads {

using Task = std::function<void()>;

// Each throws std::system_error if it needs a thread and gets none.

// One after another, on one thread. For calls that wait only for libpmix's thread or the local server.
void runInOrder(Task task);

// On a thread that nothing else needs meanwhile. For calls that wait for other processes.
void runAlone(Task task);

// On one of a few threads. Each task may fork, and a burst must not use up the user's processes.
void runComputing(Task task);

// Returns when no task from runAlone is running, or after `patience`.
void awaitLoneTasks(std::chrono::milliseconds patience);

// Tries out whether the limits allow `count` more threads.
bool canStart(size_t count);

}  // namespace threads

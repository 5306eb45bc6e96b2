#pragma once

#include <functional>

// Runs `work` in a forked copy of this process, and says whether that crashed. The copy can meet a lock
// that another thread held at the fork, so one that takes too long counts as not having crashed.
bool crashesInTrial(const std::function<void()>& work);

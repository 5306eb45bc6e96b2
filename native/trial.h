#pragma once

#include <chrono>
#include <functional>

#include "abi.h"

// Runs `work` in a forked copy of this process, which may use `cpuLimit` of processor time.
//
//   PMIX_SUCCESS              it returned
//   PMIX_ERR_UNPACK_FAILURE   it crashed
//   PMIX_ERR_WOULD_BLOCK      it called on libpmix's thread, which the copy lacks
//   PMIX_ERR_OUT_OF_RESOURCE  there could be no copy
//   PMIX_ERR_TIMEOUT          it did not finish: it used up its time, stood still, or was killed
//   PMIX_ERR_INIT             a finalize is waiting
pmix_status_t runTrial(const std::function<void()>& work, std::chrono::seconds cpuLimit);

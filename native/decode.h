// Copies libpmix's data into the wire form that src/binding/addon.ts describes. Safe on any thread.
#pragma once

#include "abi.h"
#include "datum.h"

namespace decode {

Datum one(pmix_data_type_t type, const void* element);
Datum array(pmix_data_type_t type, const void* elements, size_t count);
Datum argv(const char* const* strings);

inline Datum proc(const pmix_proc_t* proc) { return one(PMIX_PROC, proc); }
inline Datum value(const pmix_value_t* value) { return one(PMIX_VALUE, value); }
inline Datum procs(const pmix_proc_t* procs, size_t count) { return array(PMIX_PROC, procs, count); }
inline Datum info(const pmix_info_t* info, size_t count) { return array(PMIX_INFO, info, count); }

// These free what libpmix handed over.
Datum takeValue(pmix_value_t* value);
Datum takeInfo(pmix_info_t* info, size_t count);

}  // namespace decode

// For LD_PRELOAD in PRRTE 3's daemons: gives an array of one info the spare element that a connect destructs
// (test/upstream/connect-overrun.c), so that a test with a member in C does not fail by chance.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stddef.h>

void* PMIx_Info_create(size_t count) {
  void* (*create)(size_t) = dlsym(RTLD_NEXT, "PMIx_Info_create");
  return create(count == 1 ? 2 : count);
}

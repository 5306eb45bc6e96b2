#include "shared.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>

#include "../operation.h"

Napi::Value shareFile(const Napi::CallbackInfo& call) {
  std::string path = call[0].As<Napi::String>();
  size_t bytes = call[1].As<Napi::Number>().Uint32Value();
  int file = open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (file < 0) return call.Env().Null();
  struct stat facts;
  // Without its blocks, a write to the mapping on a full disk would end the process.
  bool isUsable =
      fstat(file, &facts) == 0 && facts.st_uid == geteuid() && posix_fallocate(file, 0, bytes) == 0;
  void* memory = isUsable ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  close(file);
  if (memory == MAP_FAILED) return call.Env().Null();
  return Napi::ArrayBuffer::New(call.Env(), memory, bytes,
                                [bytes](Napi::Env, void* data) { munmap(data, bytes); });
}

void announceChange(const Napi::CallbackInfo& call) {
  int32_t* cell = call[0].As<Napi::Int32Array>().Data() + call[1].As<Napi::Number>().Uint32Value();
  syscall(SYS_futex, cell, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
}

// Only the kernel reads the cell, so it does no harm if the memory has been unmapped by then.
OPERATION(awaitChange, kAlone) {
  int32_t* cell = args.cell();
  int32_t value = args.integer();
  long milliseconds = args.integer<long>();
  return blocking([=] {
    timespec limit{milliseconds / 1000, milliseconds % 1000 * 1'000'000};
    syscall(SYS_futex, cell, FUTEX_WAIT, value, &limit, nullptr, 0);
    return PMIX_SUCCESS;
  });
}

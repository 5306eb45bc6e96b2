// A Node addon that exports a function: the bytes of the C heap that are in use.
#include <malloc.h>
#include <node_api.h>

static napi_value bytes_in_use(napi_env env, napi_callback_info call) {
  (void)call;
  struct mallinfo2 heap = mallinfo2();
  napi_value bytes;
  napi_create_double(env, (double)(heap.uordblks + heap.hblkhd), &bytes);
  return bytes;
}

NAPI_MODULE_INIT() {
  napi_create_function(env, "bytesInUse", NAPI_AUTO_LENGTH, bytes_in_use, NULL, &exports);
  return exports;
}

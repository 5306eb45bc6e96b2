// Packing and compressing data, and storing it for this process alone.
#include <algorithm>

#include "../operation.h"
#include "../trial.h"

namespace {

// The most elements that one packed array may have, as in src/base/proc.ts.
constexpr int32_t kMaxElements = 1 << 20;

// The processor time of a trial: at least ten times what valid bytes take.
std::chrono::seconds cpuLimitFor(size_t bytes) { return std::chrono::seconds(2 + bytes / 500'000); }

// PMIX_ERR_NOT_FOUND for a peer that libpmix would have to ask its thread about.
pmix_status_t checkPeer(const pmix_proc_t* peer) {
  auto lookUp = [peer] {
    pmix_data_buffer_t empty{};
    int32_t none = 0;
    LIB(PMIx_Data_unpack)(peer, &empty, &none, &none, PMIX_INT32);
  };
  pmix_status_t status = runTrial(lookUp, cpuLimitFor(0));
  return status == PMIX_ERR_WOULD_BLOCK || status == PMIX_ERR_UNPACK_FAILURE ? PMIX_ERR_NOT_FOUND : status;
}

// Unpacks what one call of pack wrote. Its length is known only to libpmix, which says when it has no room.
Result unpackOne(const pmix_proc_t* source, pmix_data_buffer_t& buffer, const types::Layout& layout) {
  char* start = buffer.unpack_ptr;
  auto left = static_cast<size_t>(buffer.pack_ptr - start);
  for (int32_t room = 1;; room *= 16) {
    pmix_data_array_t elements{layout.type, static_cast<size_t>(room), calloc(room, layout.size)};
    if (!elements.array) throw std::bad_alloc();
    int32_t count = room;
    buffer.unpack_ptr = start;
    pmix_status_t status = LIB(PMIx_Data_unpack)(source, &buffer, elements.array, &count, layout.type);
    if (status != PMIX_SUCCESS && status != PMIX_ERR_UNPACK_INADEQUATE_SPACE) {
      // The last element is half built, and libpmix's destructors would follow its pointers.
      free(elements.array);
      return status;
    }
    elements.size = std::clamp(count, 0, room);
    Datum copy = status == PMIX_SUCCESS ? decode::array(layout.type, elements.array, elements.size) : Datum();
    LIB(PMIx_Data_array_destruct)(&elements);
    if (status == PMIX_SUCCESS || room >= kMaxElements || static_cast<size_t>(room) > left) {
      return {status, std::move(copy)};
    }
  }
}

// Completes with null when libpmix declines.
template <typename Convert>
Start convertBytes(Args& args, const Convert& convert) {
  pmix_byte_object_t* input = args.bytes();
  return blocking([=]() -> Result {
    uint8_t* output = nullptr;
    size_t size = 0;
    bool done = input->size && convert(reinterpret_cast<uint8_t*>(input->bytes), input->size, &output, &size);
    return {PMIX_SUCCESS, done ? Datum::adoptBytes(output, size) : Datum()};
  });
}

}  // namespace

OPERATION(storeInternal, kInOrder) {
  pmix_proc_t* proc = args.proc();
  char* key = args.key();
  pmix_value_t* value = args.value();
  return blocking([=] { return LIB(PMIx_Store_internal)(proc, key, value); });
}

// Each array is one call of pack.
OPERATION(dataPack, kComputing) {
  pmix_proc_t* target = args.proc();
  bool checksPeer = args.flag();
  auto arrays = args.array<pmix_data_array_t>(PMIX_DATA_ARRAY);
  return blocking([=]() -> Result {
    pmix_data_buffer_t buffer{};
    pmix_status_t status = checksPeer ? checkPeer(target) : PMIX_SUCCESS;
    for (size_t index = 0; index < arrays.size && status == PMIX_SUCCESS; index++) {
      const pmix_data_array_t& array = arrays.data[index];
      // libpmix refuses a null pointer, even to no elements.
      void* elements = array.size ? array.array : &buffer;
      status = LIB(PMIx_Data_pack)(target, &buffer, elements, static_cast<int32_t>(array.size), array.type);
    }
    return {status, Datum::adoptBytes(buffer.base_ptr, buffer.bytes_used)};
  });
}

// Completes with the elements for each type, as far as it came.
OPERATION(dataUnpack, kComputing) {
  pmix_proc_t* peer = args.proc();
  bool checksPeer = args.flag();
  auto* buffer = args.one<pmix_data_buffer_t>(PMIX_DATA_BUFFER);
  auto wanted = args.array<pmix_data_type_t>(PMIX_DATA_TYPE);
  bool needsTrial = args.flag();
  auto unpack = [=](const pmix_proc_t* source) -> Result {
    Datum::List arrays;
    for (size_t index = 0; index < wanted.size; index++) {
      const types::Layout* layout = types::find(wanted.data[index]);
      Result one = layout ? unpackOne(source, *buffer, *layout) : PMIX_ERR_UNKNOWN_DATA_TYPE;
      if (one.status != PMIX_SUCCESS) return {one.status, std::move(arrays)};
      arrays.push_back(std::move(one.payload));
    }
    return {PMIX_SUCCESS, std::move(arrays)};
  };
  return blocking([=]() -> Result {
    pmix_status_t status = checksPeer ? checkPeer(peer) : PMIX_SUCCESS;
    // Our own format then, which the releases since 4 share.
    const pmix_proc_t* source = status == PMIX_SUCCESS ? peer : nullptr;
    if (status == PMIX_ERR_NOT_FOUND) status = PMIX_SUCCESS;
    auto trial = [&] { return runTrial([&] { unpack(source); }, cpuLimitFor(buffer->bytes_used)); };
    if (status == PMIX_SUCCESS && needsTrial) status = trial();
    // The peer has gone since it was checked.
    if (status == PMIX_ERR_WOULD_BLOCK) {
      source = nullptr;
      status = trial();
    }
    return status == PMIX_SUCCESS ? unpack(source) : status;
  });
}

OPERATION(dataCompress, kComputing) { return convertBytes(args, LIB(PMIx_Data_compress)); }
OPERATION(dataDecompress, kComputing) { return convertBytes(args, LIB(PMIx_Data_decompress)); }

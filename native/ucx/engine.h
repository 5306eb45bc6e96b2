// One thread's UCX links. That thread drives them, so nothing here locks.
#pragma once

#include <napi.h>

#include <cstdint>
#include <list>
#include <map>
#include <vector>

#include "library.h"

// What carries a link. src/links/ucx-addon.ts has the same numbers.
enum class Reach { kSharedMemory, kFabric, kFabricOrTcp };

// What `poll` reports. Each record is a `Record`, then its bytes, padded to a multiple of eight.
enum class News : uint32_t { kFrame, kDone, kBroken };

struct Record {
  double link;
  News news;
  // A frame's length, the ticket of a transfer that is done, or nothing.
  uint32_t value;
};

class Engine {
 public:
  static constexpr size_t kLargestFrame = 8192;
  static constexpr size_t kInboxBytes = 1 << 16;

  Engine();
  ~Engine();

  // Becomes readable after `arm` when there is something to poll.
  int descriptor() const { return descriptor_; }

  // Returns the address to which the peer connects. `id` is random, and the peer's messages have to carry it.
  std::vector<uint8_t> open(uint64_t id, Reach reach);
  void connect(uint64_t id, const void* address, uint64_t peersId);
  void close(uint64_t id);

  // Each returns whether it is done already. If not, `poll` reports the ticket or the link's end.
  bool sendFrame(uint64_t id, const uint8_t* bytes, size_t length, uint32_t ticket);
  bool sendBody(uint64_t id, Napi::Uint8Array body, uint32_t ticket);
  bool receiveBody(uint64_t id, Napi::Uint8Array body, uint32_t ticket);

  // Fills `inbox` and returns how many bytes that took, or -1 if nothing at all has happened for `patience`
  // µs.
  int poll(uint8_t* inbox, uint32_t patience);
  bool arm();

 private:
  struct Link {
    // Null once it has been forgotten.
    ucp_worker_h worker = nullptr;
    ucp_ep_h endpoint = nullptr;
    uint64_t peersId = 0;
    bool isBroken = false;
    // The last pass in which one of its frames was not ready. Later ones wait behind that.
    uint64_t heldUpIn = 0;
  };

  enum class Kind { kSend, kReceiveFrame, kReceiveBody };

  struct Transfer {
    Kind kind;
    uint64_t id;
    ucp_worker_h worker;
    uint32_t ticket = 0;
    ucs_status_ptr_t request = nullptr;
    std::vector<uint8_t> frame{};
    Napi::Reference<Napi::Uint8Array> body{};
    size_t bodyLength = 0;
  };

  ucp_context_h contextFor(Reach reach);
  ucp_worker_h workerFor(Reach reach);
  Link& connected(uint64_t id);
  bool begin(Transfer transfer, Napi::Uint8Array body = {});
  void forget(ucp_worker_h worker);
  void destroy(ucp_worker_h worker);
  void breakLink(uint64_t id);
  void checkBodies();
  void takeFrames(ucp_worker_h worker);
  size_t report(uint8_t* inbox, bool isDrained);

  int descriptor_;
  std::map<Reach, ucp_context_h> contexts_;
  ucp_worker_h fabricWorker_ = nullptr;
  // Those that are driven. One of shared memory is only while it has its endpoint: without that, UCX 1.22
  // crashes on the first message of a peer that has gone.
  std::vector<ucp_worker_h> workers_;
  // With those that have been left behind.
  size_t workersAlive_ = 0;
  std::map<uint64_t, Link> links_;
  std::list<Transfer> transfers_;
  std::vector<uint64_t> broken_;
  uint64_t pass_ = 0;
};

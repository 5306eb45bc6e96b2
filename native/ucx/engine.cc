#include "engine.h"

#include <sched.h>
#include <sys/epoll.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <stdexcept>
#include <system_error>

namespace {

// A tag is the receiver's id for the link, and one bit that tells a body from a frame.
constexpr ucp_tag_t kBodyBit = 1;
constexpr ucp_tag_t frameTag(uint64_t id) { return id << 1; }

constexpr ucp_request_param_t kPlain{};

ucs_status_t statusOf(ucs_status_ptr_t request) {
  return UCS_PTR_IS_PTR(request) ? ucx.ucp_request_check_status(request) : UCS_PTR_STATUS(request);
}

void release(ucs_status_ptr_t request) {
  if (UCS_PTR_IS_PTR(request)) ucx.ucp_request_free(request);
}

}  // namespace

Engine::Engine() : descriptor_(epoll_create1(EPOLL_CLOEXEC)) {
  if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "epoll_create1");
}

Engine::~Engine() {
  while (!links_.empty()) close(links_.begin()->first);
  if (fabricWorker_) destroy(fabricWorker_);
  if (workersAlive_ == 0) {
    for (auto [reach, context] : contexts_) ucx.ucp_cleanup(context);
  }
  ::close(descriptor_);
}

ucp_context_h Engine::contextFor(Reach reach) {
  if (auto known = contexts_.find(reach); known != contexts_.end()) return known->second;
  ucp_config_t* config = nullptr;
  check(ucx.ucp_config_read(nullptr, nullptr, &config), "ucp_config_read");
  if (reach == Reach::kSharedMemory) {
    // System V segments would soon reach the node's limit.
    ucx.ucp_config_modify(config, "TLS", "posix");
    // Without this, shared memory is not offered to endpoints that can be closed by force.
    ucx.ucp_config_modify(config, "MM_ERROR_HANDLING", "y");
    // The defaults are for one queue that all peers share.
    ucx.ucp_config_modify(config, "MM_FIFO_SIZE", "64");
    ucx.ucp_config_modify(config, "MM_RX_BUFS_GROW", "80");
  } else if (!getenv("UCX_TLS")) {
    // UCX's TCP asks for no key, and lets whoever speaks its protocol write to this process's memory.
    ucx.ucp_config_modify(config, "TLS", reach == Reach::kFabric ? "^sm,tcp" : "^sm");
  }
  ucp_params_t params{};
  params.field_mask = UCP_PARAM_FIELD_FEATURES;
  params.features = UCP_FEATURE_TAG | UCP_FEATURE_WAKEUP;
  ucp_context_h context = nullptr;
  ucs_status_t status = ucx.ucp_init_version(UCP_API_MAJOR, UCP_API_MINOR, &params, config, &context);
  ucx.ucp_config_release(config);
  check(status, "ucp_init");
  return contexts_[reach] = context;
}

// On shared memory each link has a worker, and so a queue, of its own. A sender that is killed between
// claiming a place in a queue and filling it would block that queue for all other senders.
ucp_worker_h Engine::workerFor(Reach reach) {
  if (reach != Reach::kSharedMemory && fabricWorker_) return fabricWorker_;
  ucp_worker_params_t params{};
  params.field_mask =
      UCP_WORKER_PARAM_FIELD_THREAD_MODE | UCP_WORKER_PARAM_FIELD_EVENT_FD | UCP_WORKER_PARAM_FIELD_EVENTS;
  params.events = UCP_WAKEUP_TX | UCP_WAKEUP_RX;
  // While a peer's queue is full, UCX leaves an earlier wake-up unread, which must not wake this thread
  // again.
  if (reach == Reach::kSharedMemory) params.events |= UCP_WAKEUP_EDGE;
  params.thread_mode = UCS_THREAD_MODE_SINGLE;
  params.event_fd = descriptor_;
  ucp_worker_h worker = nullptr;
  check(ucx.ucp_worker_create(contextFor(reach), &params, &worker), "ucp_worker_create");
  workersAlive_++;
  if (reach != Reach::kSharedMemory) fabricWorker_ = worker;
  return worker;
}

std::vector<uint8_t> Engine::open(uint64_t id, Reach reach) {
  ucp_worker_h worker = workerFor(reach);
  links_[id].worker = worker;
  ucp_address_t* address = nullptr;
  size_t length = 0;
  check(ucx.ucp_worker_get_address(worker, &address, &length), "ucp_worker_get_address");
  auto* bytes = reinterpret_cast<uint8_t*>(address);
  std::vector<uint8_t> copy(bytes, bytes + length);
  ucx.ucp_worker_release_address(worker, address);
  return copy;
}

void Engine::connect(uint64_t id, const void* address, uint64_t peersId) {
  Link& link = links_.at(id);
  if (!link.worker) throw std::runtime_error("the link is broken");
  ucp_ep_params_t params{};
  params.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE |
                      UCP_EP_PARAM_FIELD_ERR_HANDLER;
  params.address = static_cast<const ucp_address_t*>(address);
  params.err_mode = UCP_ERR_HANDLING_MODE_PEER;
  params.err_handler.arg = this;
  params.err_handler.cb = [](void* self, ucp_ep_h endpoint, ucs_status_t) {
    auto* engine = static_cast<Engine*>(self);
    for (auto& [id, link] : engine->links_) {
      if (link.endpoint == endpoint) engine->breakLink(id);
    }
  };
  ucp_ep_h endpoint = nullptr;
  check(ucx.ucp_ep_create(link.worker, &params, &endpoint), "ucp_ep_create");
  link.endpoint = endpoint;
  link.peersId = peersId;
  if (std::count(workers_.begin(), workers_.end(), link.worker) == 0) workers_.push_back(link.worker);
}

void Engine::breakLink(uint64_t id) {
  auto found = links_.find(id);
  if (found == links_.end() || found->second.isBroken) return;
  found->second.isBroken = true;
  broken_.push_back(id);
}

// Breaks its links, and never drives it again.
void Engine::forget(ucp_worker_h worker) {
  for (auto& [id, link] : links_) {
    if (link.worker != worker) continue;
    link.worker = nullptr;
    link.endpoint = nullptr;
    breakLink(id);
  }
  transfers_.remove_if([&](Transfer& transfer) { return transfer.worker == worker; });
  workers_.erase(std::remove(workers_.begin(), workers_.end(), worker), workers_.end());
  if (worker == fabricWorker_) fabricWorker_ = nullptr;
}

// For one whose endpoints have been closed.
void Engine::destroy(ucp_worker_h worker) {
  for (Transfer& transfer : transfers_) {
    if (transfer.worker == worker) release(transfer.request);
  }
  ucx.ucp_worker_destroy(worker);
  workersAlive_--;
  forget(worker);
}

void Engine::close(uint64_t id) {
  auto found = links_.find(id);
  if (found == links_.end()) return;
  Link link = found->second;
  links_.erase(found);
  for (Transfer& transfer : transfers_) {
    if (transfer.id == id && transfer.kind == Kind::kReceiveBody &&
        statusOf(transfer.request) == UCS_INPROGRESS)
      ucx.ucp_request_cancel(transfer.worker, transfer.request);
  }
  if (link.endpoint) {
    ucp_request_param_t force{};
    force.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS;
    force.flags = UCP_EP_CLOSE_FLAG_FORCE;
    release(ucx.ucp_ep_close_nbx(link.endpoint, &force));
  }
  if (link.worker && link.worker != fabricWorker_) destroy(link.worker);
}

Engine::Link& Engine::connected(uint64_t id) {
  Link& link = links_.at(id);
  if (!link.endpoint) throw std::runtime_error("the link is not connected");
  return link;
}

bool Engine::begin(Transfer transfer, Napi::Uint8Array body) {
  if (statusOf(transfer.request) == UCS_OK) return release(transfer.request), true;
  if (!body.IsEmpty()) {
    transfer.body = Napi::Persistent(body);
    transfer.bodyLength = body.ByteLength();
  }
  transfers_.push_back(std::move(transfer));
  return false;
}

bool Engine::sendFrame(uint64_t id, const uint8_t* bytes, size_t length, uint32_t ticket) {
  Link& link = connected(id);
  Transfer transfer{Kind::kSend, id, link.worker, ticket};
  transfer.frame.assign(bytes, bytes + length);
  transfer.request =
      ucx.ucp_tag_send_nbx(link.endpoint, transfer.frame.data(), length, frameTag(link.peersId), &kPlain);
  return begin(std::move(transfer));
}

bool Engine::sendBody(uint64_t id, Napi::Uint8Array body, uint32_t ticket) {
  Link& link = connected(id);
  Transfer transfer{Kind::kSend, id, link.worker, ticket};
  transfer.request = ucx.ucp_tag_send_nbx(link.endpoint, body.Data(), body.ByteLength(),
                                          frameTag(link.peersId) | kBodyBit, &kPlain);
  return begin(std::move(transfer), body);
}

bool Engine::receiveBody(uint64_t id, Napi::Uint8Array body, uint32_t ticket) {
  Link& link = connected(id);
  Transfer transfer{Kind::kReceiveBody, id, link.worker, ticket};
  transfer.request = ucx.ucp_tag_recv_nbx(link.worker, body.Data(), body.ByteLength(),
                                          frameTag(id) | kBodyBit, ~ucp_tag_t{0}, &kPlain);
  return begin(std::move(transfer), body);
}

// JavaScript can detach or shrink an array's buffer under a transfer, and UCX cannot take one back that
// has begun. So its worker is left behind as it is.
void Engine::checkBodies() {
  auto hasLostBody = [](const Transfer& transfer) {
    return !transfer.body.IsEmpty() && transfer.body.Value().ByteLength() < transfer.bodyLength &&
           statusOf(transfer.request) == UCS_INPROGRESS;
  };
  for (;;) {
    auto lost = std::find_if(transfers_.begin(), transfers_.end(), hasLostBody);
    if (lost == transfers_.end()) return;
    forget(lost->worker);
  }
}

void Engine::takeFrames(ucp_worker_h worker) {
  ucp_tag_recv_info_t info;
  while (ucp_tag_message_h message = ucx.ucp_tag_probe_nb(worker, 0, kBodyBit, 1, &info)) {
    Transfer transfer{Kind::kReceiveFrame, info.sender_tag >> 1, worker};
    transfer.frame.resize(std::min(info.length, kLargestFrame));
    transfer.request =
        ucx.ucp_tag_msg_recv_nbx(worker, transfer.frame.data(), transfer.frame.size(), message, &kPlain);
    transfers_.push_back(std::move(transfer));
  }
}

size_t Engine::report(uint8_t* inbox, bool isDrained) {
  size_t used = 0;
  auto write = [&](uint64_t id, News news, uint32_t value, const std::vector<uint8_t>& bytes = {}) {
    Record record{static_cast<double>(id), news, value};
    std::memcpy(inbox + used, &record, sizeof record);
    std::copy(bytes.begin(), bytes.end(), inbox + used + sizeof record);
    used += sizeof record + (bytes.size() + 7) / 8 * 8;
  };
  auto hasRoom = [&] { return used + sizeof(Record) + kLargestFrame <= kInboxBytes; };
  pass_++;
  for (auto transfer = transfers_.begin(); transfer != transfers_.end() && hasRoom();) {
    auto found = links_.find(transfer->id);
    Link* link = found == links_.end() ? nullptr : &found->second;
    bool isFrame = link && transfer->kind == Kind::kReceiveFrame;
    ucs_status_t status = statusOf(transfer->request);
    if (status == UCS_INPROGRESS || (isFrame && link->heldUpIn == pass_)) {
      if (isFrame) link->heldUpIn = pass_;
      ++transfer;
      continue;
    }
    if (status != UCS_OK) {
      breakLink(transfer->id);
    } else if (isFrame) {
      write(transfer->id, News::kFrame, transfer->frame.size(), transfer->frame);
    } else if (link) {
      write(transfer->id, News::kDone, transfer->ticket);
    }
    release(transfer->request);
    transfer = transfers_.erase(transfer);
  }
  // A link's end comes after all that its peer had sent.
  for (; isDrained && !broken_.empty() && hasRoom(); broken_.pop_back())
    write(broken_.back(), News::kBroken, 0);
  return used;
}

int Engine::poll(uint8_t* inbox, uint32_t patience) {
  using Clock = std::chrono::steady_clock;
  checkBodies();
  auto end = Clock::now() + std::chrono::microseconds(patience);
  bool hasMoved = false;
  for (unsigned turn = 1;; turn++) {
    unsigned events = 0;
    for (ucp_worker_h worker : workers_) {
      events += ucx.ucp_worker_progress(worker);
      takeFrames(worker);
    }
    if (size_t used = report(inbox, events == 0)) return static_cast<int>(used);
    hasMoved |= events > 0;
    if (events > 0) continue;
    if (Clock::now() >= end) return hasMoved ? 0 : -1;
    // The peer may be waiting for this very core.
    if (turn % 16 == 0) sched_yield();
  }
}

bool Engine::arm() {
  for (epoll_event events[64]; epoll_wait(descriptor_, events, 64, 0) == 64;) continue;
  bool isArmed = true;
  for (ucp_worker_h worker : workers_) isArmed &= ucx.ucp_worker_arm(worker) == UCS_OK;
  return isArmed;
}

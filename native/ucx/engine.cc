#include "engine.h"

#include <sched.h>
#include <sys/epoll.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <stdexcept>
#include <system_error>
#include <utility>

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

Engine::Worker::~Worker() {
  if (handle) ucx.ucp_worker_destroy(handle);
}

Engine::Engine() : descriptor_(epoll_create1(EPOLL_CLOEXEC)) {
  if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "epoll_create1");
}

Engine::~Engine() {
  while (!links_.empty()) close(links_.begin()->first);
  for (Transfer& transfer : transfers_) release(transfer.request);
  fabricWorker_.reset();
  for (auto [reach, context] : contexts_) ucx.ucp_cleanup(context);
  ::close(descriptor_);
}

ucp_context_h Engine::contextFor(Reach reach) {
  if (auto known = contexts_.find(reach); known != contexts_.end()) return known->second;
  ucp_config_t* config = nullptr;
  check(ucx.ucp_config_read(nullptr, nullptr, &config), "ucp_config_read");
  if (reach == Reach::kSharedMemory) {
    // System V segments would soon reach the node's limit.
    ucx.ucp_config_modify(config, "TLS", "posix,cma,xpmem,knem");
    // Without this, a copy from a process that has ended aborts this one.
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
std::shared_ptr<Engine::Worker> Engine::workerFor(Reach reach) {
  if (reach != Reach::kSharedMemory && fabricWorker_) return fabricWorker_;
  ucp_worker_params_t params{};
  params.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE | UCP_WORKER_PARAM_FIELD_EVENT_FD;
  params.thread_mode = UCS_THREAD_MODE_SINGLE;
  params.event_fd = descriptor_;
  ucp_worker_h handle = nullptr;
  check(ucx.ucp_worker_create(contextFor(reach), &params, &handle), "ucp_worker_create");
  auto worker = std::make_shared<Worker>();
  worker->handle = handle;
  workers_.push_back(worker.get());
  if (reach != Reach::kSharedMemory) fabricWorker_ = worker;
  return worker;
}

std::vector<uint8_t> Engine::open(uint64_t id, Reach reach) {
  auto worker = workerFor(reach);
  links_[id].worker = worker;
  ucp_address_t* address = nullptr;
  size_t length = 0;
  check(ucx.ucp_worker_get_address(worker->handle, &address, &length), "ucp_worker_get_address");
  auto* bytes = reinterpret_cast<uint8_t*>(address);
  std::vector<uint8_t> copy(bytes, bytes + length);
  ucx.ucp_worker_release_address(worker->handle, address);
  return copy;
}

void Engine::connect(uint64_t id, const void* address, uint64_t peersId) {
  Link& link = links_.at(id);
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
  check(ucx.ucp_ep_create(link.worker->handle, &params, &endpoint), "ucp_ep_create");
  link.endpoint = endpoint;
  link.peersId = peersId;
}

void Engine::breakLink(uint64_t id) {
  auto found = links_.find(id);
  if (found == links_.end() || found->second.isBroken) return;
  found->second.isBroken = true;
  broken_.push_back(id);
}

// From here on UCX touches none of the link's bodies.
void Engine::disconnect(uint64_t id, Link& link) {
  for (Transfer& transfer : transfers_) {
    if (transfer.id == id && transfer.kind == Kind::kReceiveBody &&
        statusOf(transfer.request) == UCS_INPROGRESS)
      ucx.ucp_request_cancel(link.worker->handle, transfer.request);
  }
  if (!link.endpoint) return;
  ucp_request_param_t force{};
  force.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS;
  force.flags = UCP_EP_CLOSE_FLAG_FORCE;
  Transfer closing{Kind::kClose, id, link.worker.get()};
  closing.request = ucx.ucp_ep_close_nbx(std::exchange(link.endpoint, nullptr), &force);
  transfers_.push_back(std::move(closing));
}

void Engine::close(uint64_t id) {
  auto found = links_.find(id);
  if (found == links_.end()) return;
  disconnect(id, found->second);
  auto worker = std::move(found->second.worker);
  links_.erase(found);
  if (worker == fabricWorker_) return;
  while (ucx.ucp_worker_progress(worker->handle) > 0) continue;
  transfers_.remove_if([&](Transfer& transfer) {
    if (transfer.worker == worker.get()) release(transfer.request);
    return transfer.worker == worker.get();
  });
  workers_.erase(std::find(workers_.begin(), workers_.end(), worker.get()));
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
  Transfer transfer{Kind::kSend, id, link.worker.get(), ticket};
  transfer.frame.assign(bytes, bytes + length);
  transfer.request =
      ucx.ucp_tag_send_nbx(link.endpoint, transfer.frame.data(), length, frameTag(link.peersId), &kPlain);
  return begin(std::move(transfer));
}

bool Engine::sendBody(uint64_t id, Napi::Uint8Array body, uint32_t ticket) {
  Link& link = connected(id);
  Transfer transfer{Kind::kSend, id, link.worker.get(), ticket};
  transfer.request = ucx.ucp_tag_send_nbx(link.endpoint, body.Data(), body.ByteLength(),
                                          frameTag(link.peersId) | kBodyBit, &kPlain);
  return begin(std::move(transfer), body);
}

bool Engine::receiveBody(uint64_t id, Napi::Uint8Array body, uint32_t ticket) {
  Link& link = connected(id);
  Transfer transfer{Kind::kReceiveBody, id, link.worker.get(), ticket};
  transfer.request = ucx.ucp_tag_recv_nbx(link.worker->handle, body.Data(), body.ByteLength(),
                                          frameTag(id) | kBodyBit, ~ucp_tag_t{0}, &kPlain);
  return begin(std::move(transfer), body);
}

// JavaScript can detach or shrink an array's buffer under a transfer, which then must not go on.
void Engine::checkBodies() {
  for (Transfer& transfer : transfers_) {
    if (transfer.body.IsEmpty() || transfer.body.Value().ByteLength() == transfer.bodyLength) continue;
    auto found = links_.find(transfer.id);
    if (found == links_.end() || statusOf(transfer.request) != UCS_INPROGRESS) continue;
    breakLink(transfer.id);
    disconnect(transfer.id, found->second);
  }
}

void Engine::takeFrames(Worker& worker) {
  ucp_tag_recv_info_t info;
  while (ucp_tag_message_h message = ucx.ucp_tag_probe_nb(worker.handle, 0, kBodyBit, 1, &info)) {
    Transfer transfer{Kind::kReceiveFrame, info.sender_tag >> 1, &worker};
    transfer.frame.resize(std::min(info.length, kLargestFrame));
    transfer.request = ucx.ucp_tag_msg_recv_nbx(worker.handle, transfer.frame.data(), transfer.frame.size(),
                                                message, &kPlain);
    transfers_.push_back(std::move(transfer));
  }
}

size_t Engine::report(uint8_t* inbox) {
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
    } else if (link && transfer->kind != Kind::kClose) {
      write(transfer->id, News::kDone, transfer->ticket);
    }
    release(transfer->request);
    transfer = transfers_.erase(transfer);
  }
  for (; !broken_.empty() && hasRoom(); broken_.pop_back()) write(broken_.back(), News::kBroken, 0);
  return used;
}

int Engine::poll(uint8_t* inbox, uint32_t patience) {
  using Clock = std::chrono::steady_clock;
  checkBodies();
  auto end = Clock::now() + std::chrono::microseconds(patience);
  bool hasMoved = false;
  for (unsigned turn = 1;; turn++) {
    unsigned events = 0;
    for (Worker* worker : workers_) {
      events += ucx.ucp_worker_progress(worker->handle);
      takeFrames(*worker);
    }
    if (size_t used = report(inbox)) return static_cast<int>(used);
    hasMoved |= events > 0;
    if (events > 0) continue;
    if (Clock::now() >= end) return hasMoved ? 0 : -1;
    // The peer may be waiting for this very core.
    if (turn % 16 == 0) sched_yield();
  }
}

bool Engine::arm() {
  bool isArmed = true;
  for (Worker* worker : workers_) isArmed &= ucx.ucp_worker_arm(worker->handle) == UCS_OK;
  return isArmed;
}

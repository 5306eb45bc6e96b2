// The site's UCX, loaded at run time so that the addon is tied to no release of it.
#pragma once

#include <ucp/api/ucp.h>

#include <string>

#define UCX_FUNCTIONS(X)        \
  X(ucp_get_version)            \
  X(ucp_config_read)            \
  X(ucp_config_modify)          \
  X(ucp_config_release)         \
  X(ucp_init_version)           \
  X(ucp_cleanup)                \
  X(ucp_worker_create)          \
  X(ucp_worker_destroy)         \
  X(ucp_worker_get_address)     \
  X(ucp_worker_release_address) \
  X(ucp_worker_progress)        \
  X(ucp_worker_arm)             \
  X(ucp_ep_create)              \
  X(ucp_ep_close_nbx)           \
  X(ucp_tag_send_nbx)           \
  X(ucp_tag_recv_nbx)           \
  X(ucp_tag_probe_nb)           \
  X(ucp_tag_msg_recv_nbx)       \
  X(ucp_request_check_status)   \
  X(ucp_request_cancel)         \
  X(ucp_request_free)           \
  X(ucs_status_string)

struct Library {
#define X(name) decltype(&::name) name;
  UCX_FUNCTIONS(X)
#undef X
  std::string path, version;
};

// Valid once `loadLibrary` has returned.
extern Library& ucx;

// Loads one UCX for the whole process. Later calls change nothing. Throws the reason if it cannot be used.
void loadLibrary(const std::string& name);

// Throws unless the status is UCS_OK.
void check(ucs_status_t status, const char* call);

#include "greeting.h"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>

#include <cstring>
#include <stdexcept>
#include <string_view>

#include "../abi.h"

namespace {

using Clock = std::chrono::steady_clock;

struct Header {
  uint32_t index, tag, size, padding;
};

// libpmix's own limit.
constexpr uint32_t kLongest = 131072;

// Who is calling, and with that which fields follow.
enum Kind : uint8_t {
  kClient = 0,
  kOldTool = 1,
  kOldLauncher = 2,
  kUnnamedTool = 3,
  kUnnamedLauncher = 6,
  kLastKnown = 10,
};

std::optional<std::string> peekBytes(int connection, size_t size, Clock::time_point deadline) {
  std::string bytes(size, '\0');
  pollfd hangUp{connection, POLLRDHUP, 0};
  do {
    if (recv(connection, bytes.data(), size, MSG_PEEK | MSG_DONTWAIT) == static_cast<ssize_t>(size))
      return bytes;
  } while (poll(&hangUp, 1, 1) <= 0 && Clock::now() < deadline);
  return std::nullopt;
}

// Throws std::out_of_range past the end.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  std::string_view bytes(size_t size) {
    std::string_view all = rest_;
    rest_ = all.substr(size);
    return all.substr(0, size);
  }

  template <typename T>
  T raw() {
    T value;
    memcpy(&value, bytes(sizeof value).data(), sizeof value);
    return value;
  }

  uint32_t number() { return ntohl(raw<uint32_t>()); }

  std::string_view text() {
    std::string_view letters = bytes(rest_.find('\0'));
    bytes(1);
    return letters;
  }

 private:
  std::string_view rest_;
};

std::optional<Greeting> parse(Reader reader) try {
  Greeting greeting;
  reader.raw<Header>();
  greeting.securityMode = reader.text();
  Reader credential(reader.bytes(reader.number()));
  if (greeting.securityMode == "native") greeting.credential = credential.raw<Account>();
  auto kind = reader.raw<uint8_t>();
  if (kind > kLastKnown) return std::nullopt;
  if (kind != kClient) greeting.tool = Account{reader.number(), reader.number()};
  if (kind == kOldTool || kind == kOldLauncher || kind == kUnnamedTool || kind == kUnnamedLauncher)
    return greeting;
  greeting.nspace = reader.text();
  greeting.rank = reader.number();
  // libpmix would cut a long name down to another, and it takes an empty one for any.
  if (greeting.nspace.empty() || greeting.nspace.size() > PMIX_MAX_NSLEN) return std::nullopt;
  return greeting;
} catch (const std::out_of_range&) {
  return std::nullopt;
}

}  // namespace

std::optional<Greeting> Greeting::peek(int connection, std::chrono::milliseconds patience) {
  auto deadline = Clock::now() + patience;
  auto header = peekBytes(connection, sizeof(Header), deadline);
  if (!header) return std::nullopt;
  uint32_t size = Reader(*header).raw<Header>().size;
  auto message = size <= kLongest ? peekBytes(connection, sizeof(Header) + size, deadline) : std::nullopt;
  return message ? parse(Reader(*message)) : std::nullopt;
}

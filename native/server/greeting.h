// The first message on a connection, in which the caller says who it is. Its form is that of every PMIx
// since 2.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

struct Account {
  uint32_t uid, gid;
  bool operator==(const Account& other) const { return uid == other.uid && gid == other.gid; }
};

struct Greeting {
  std::string securityMode;
  // What the security mode `native` takes for a credential.
  std::optional<Account> credential;
  // Only a tool states these.
  std::optional<Account> tool;
  // Empty for a tool that asks to be named.
  std::string nspace;
  uint32_t rank = 0;

  // Leaves the message for libpmix to read. Nothing if it is malformed, or incomplete after `patience`.
  static std::optional<Greeting> peek(int connection, std::chrono::milliseconds patience);
};

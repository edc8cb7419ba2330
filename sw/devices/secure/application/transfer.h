#pragma once

#include <algorithm>
#include <cstdint>

#include "sw/devices/secure/application/request.h"

namespace edgevp::secure {

/// The part of a tensor that one message carries. All three count bytes.
struct Fragment {
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;
  std::uint32_t total = 0;

  bool is_first() const { return offset == 0; }
  bool is_last() const { return offset + bytes == total; }

  /// Of a message that brings `bytes`.
  static Fragment incoming(const Request& request, std::uint32_t bytes) {
    return {request.offset(), bytes, request.total() != 0 ? request.total() : bytes};
  }

  /// Of a message that asks for a part of `total`: as much as its buffer holds.
  static Fragment outgoing(const Request& request, std::uint32_t total,
                           std::uint32_t capacity = abi::secure::kSmallBuffer) {
    const std::uint32_t rest = total - std::min(request.offset(), total);
    return {request.offset(), std::min(rest, capacity), total};
  }
};

/// Holds a tensor's fragments to their order: from offset 0, without gaps or repeats, and with no
/// other message between them.
class Transfer {
 public:
  /// Called for every message. A transfer that the message does not continue is over.
  void begin_message() {
    previous_ = current_;
    current_ = {};
  }

  void abandon() { current_ = {}; }

  /// `subject` tells apart the things that one command can carry.
  Status admit(Command command, const Fragment& fragment, std::uint32_t capacity,
               std::uint32_t subject = 0) {
    if (fragment.offset >= fragment.total && !fragment.is_first()) {
      return Status::bad_fragment;
    }
    if (fragment.bytes == 0 || fragment.bytes > capacity || fragment.bytes % sizeof(float) != 0 ||
        fragment.bytes > fragment.total - fragment.offset) {
      return Status::bad_length;
    }
    if (!fragment.is_first() &&
        previous_ != Position{command, subject, fragment.total, fragment.offset}) {
      return Status::bad_fragment;
    }
    current_ = {command, subject, fragment.total, fragment.offset + fragment.bytes};
    return Status::ok;
  }

 private:
  struct Position {
    Command command;
    std::uint32_t subject;
    std::uint32_t total;
    std::uint32_t next_offset;

    bool operator==(const Position&) const = default;
  };

  Position previous_{};
  Position current_{};
};

}  // namespace edgevp::secure

#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "sw/devices/secure/abi/secure_messages.h"
#include "sw/devices/secure/abi/secure_world.h"

namespace edgevp::secure {

using abi::secure::Command;
using abi::secure::Status;

/// The only way to a message in normal memory, which its owner may change at any moment. Each field
/// is copied once, and only the copy is checked and used. Positions count from the payload's start.
class Request {
 public:
  Request(abi::secure::Message& shared, abi::secure::Statistics& statistics)
      : shared_(shared), statistics_(statistics) {
    copy_in(&header_, &shared.header, sizeof header_);
  }

  Command command() const { return static_cast<Command>(header_.id); }
  std::uint32_t offset() const { return header_.offset; }
  std::uint32_t total() const { return header_.total; }

  template <typename Fields>
  Fields read(std::size_t position = 0) const {
    Fields fields;
    read_bytes(&fields, position, sizeof fields);
    return fields;
  }

  /// The length that the buffer at `position` claims to have.
  std::uint32_t buffer_bytes(std::size_t position = 0) const {
    return read<std::uint32_t>(position);
  }

  /// The caller has checked `from + bytes` against the buffer's capacity.
  void read_buffer(void* to, std::size_t position, std::size_t bytes, std::size_t from = 0) const {
    read_bytes(to, position + sizeof(std::uint32_t) + from, bytes);
  }

  template <typename Fields>
  void write(const Fields& fields, std::size_t position = 0) {
    copy_out(shared_.payload + position, &fields, sizeof fields);
  }

  void write_buffer(std::size_t position, const void* from, std::uint32_t bytes) {
    write(bytes, position);
    copy_out(shared_.payload + position + sizeof bytes, from, bytes);
  }

  void set_total(std::uint32_t total) { header_.total = total; }

  void answer(Status status) {
    header_.id |= abi::secure::kResponse;
    header_.status = static_cast<std::uint32_t>(status);
    copy_out(&shared_.header, &header_, sizeof header_);
  }

 private:
  void read_bytes(void* to, std::size_t position, std::size_t bytes) const {
    copy_in(to, shared_.payload + position, bytes);
  }

  void copy_in(void* to, const void* from, std::size_t bytes) const {
    std::memcpy(to, from, bytes);
    asm volatile("" : : "r"(to) : "memory");  // or the compiler may read the original again
    statistics_.bytes_in += bytes;
  }

  void copy_out(void* to, const void* from, std::size_t bytes) {
    std::memcpy(to, from, bytes);
    statistics_.bytes_out += bytes;
  }

  abi::secure::Message& shared_;
  abi::secure::Statistics& statistics_;
  abi::secure::Header header_;
};

}  // namespace edgevp::secure

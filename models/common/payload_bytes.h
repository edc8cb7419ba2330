/// Which bytes a generic payload moves, given its command, streaming width and byte enables.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "models/common/kernel.h"

namespace edgevp {

/// The bytes of a payload that fall into one 32-bit word.
struct WordAccess {
  std::uint64_t address = 0;  ///< Of the whole word.
  std::uint32_t data = 0;     ///< In its lanes; the others are zero in a write.
  std::uint32_t strobes = 0;  ///< A bit for each lane.
};

class PayloadBytes {
 public:
  /// A streaming width that was never set counts as no streaming.
  explicit PayloadBytes(const tlm::tlm_generic_payload& payload)
      : PayloadBytes(payload, payload.get_streaming_width(), payload.get_byte_enable_ptr()) {}

  /// In a debug transaction, the streaming width and the byte enables mean nothing.
  static PayloadBytes of_debug(const tlm::tlm_generic_payload& payload) {
    return {payload, 0, nullptr};
  }

  /// The number of addresses that it covers.
  unsigned extent() const { return width_; }

  /// Calls `move(address, data)` for each run of enabled bytes at consecutive addresses.
  template <typename Move>
  void for_each_run(Move move) const {
    for (unsigned first = 0; first < data_.size();) {
      const unsigned limit = std::min<std::size_t>(data_.size(), first - first % width_ + width_);
      unsigned end = enables_.empty() ? limit : first;
      while (end < limit && enabled(end)) {
        ++end;
      }
      if (end > first) {
        move(address_ + first % width_, data_.subspan(first, end - first));
      }
      first = std::max(end, first + 1);
    }
  }

  /// Calls `perform(WordAccess&)` for each word that has an enabled byte, until it returns false.
  template <typename Perform>
  bool for_each_word(Perform perform) const {
    constexpr unsigned kLanes = sizeof(WordAccess::data);
    for (unsigned first = 0, count = 0; first < data_.size(); first += count) {
      const std::uint64_t address = address_ + first % width_;
      const unsigned lane = address % kLanes;
      count = std::min<std::size_t>(data_.size() - first,
                                    std::min(kLanes - lane, width_ - first % width_));
      WordAccess word{.address = address - lane};
      for (unsigned byte = 0; byte < count; ++byte) {
        if (enabled(first + byte)) {
          word.strobes |= 1U << (lane + byte);
          word.data |= is_write_ ? std::uint32_t{data_[first + byte]} << 8 * (lane + byte) : 0;
        }
      }
      if (word.strobes != 0 && !perform(word)) {
        return false;
      }
      for (unsigned byte = 0; byte < count && !is_write_; ++byte) {
        if (enabled(first + byte)) {
          data_[first + byte] = word.data >> 8 * (lane + byte);
        }
      }
    }
    return true;
  }

 private:
  PayloadBytes(const tlm::tlm_generic_payload& payload, unsigned width, const std::uint8_t* enables)
      : address_(payload.get_address()),
        width_(width != 0 ? std::min(width, payload.get_data_length()) : payload.get_data_length()),
        is_write_(payload.is_write()) {
    if (payload.get_data_ptr() != nullptr && (payload.is_read() || is_write_)) {
      data_ = {payload.get_data_ptr(), payload.get_data_length()};
    }
    if (enables != nullptr) {
      enables_ = {enables, payload.get_byte_enable_length()};
    }
  }

  bool enabled(unsigned index) const {
    return enables_.empty() || enables_[index % enables_.size()] != TLM_BYTE_DISABLED;
  }

  std::uint64_t address_;
  unsigned width_;
  bool is_write_;
  std::span<std::uint8_t> data_;  ///< Empty if nothing moves.
  std::span<const std::uint8_t> enables_;
};

}  // namespace edgevp

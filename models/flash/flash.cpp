#include "models/flash/flash.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace edgevp::flash {
namespace {

constexpr unsigned kChips = 2;
constexpr std::uint8_t kReady = 0x80;
constexpr std::uint8_t kConfirm = 0xD0;
constexpr std::array<std::uint8_t, 2> kMakerAndPart = {0x89, 0x18};

/// One chip's answers to the CFI query, from word 0x10 on.
constexpr std::uint64_t kFirstQueryWord = 0x10;
std::array<std::uint8_t, 48> query_table(std::uint64_t bank_bytes) {
  const auto size_bits = static_cast<std::uint8_t>(std::countr_zero(bank_bytes / kChips));
  const std::uint64_t last_sector = bank_bytes / Flash::kSectorBytes - 1;
  constexpr std::uint64_t kSectorUnits = Flash::kSectorBytes / kChips / 256;
  const auto low = [](std::uint64_t value) { return static_cast<std::uint8_t>(value); };
  // clang-format off
  return {'Q', 'R', 'Y', 1, 0, 0x31, 0, 0, 0, 0, 0,  // Intel's commands, with a table at 0x31
          0x45, 0x55, 0, 0,                          // voltages
          7, 7, 10, 0, 4, 4, 4, 0,                   // typical and longest times
          size_bits, 2, 0, 11, 0,                    // 8 or 16 bits wide, with a 2 KiB buffer
          1, low(last_sector), low(last_sector >> 8), low(kSectorUnits), low(kSectorUnits >> 8),
          'P', 'R', 'I', '1', '0', 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};
  // clang-format on
}

}  // namespace

Flash::Flash(const sc_core::sc_module_name& name, const Config& config, Probe& probe)
    : sc_module(name), config_(config), probe_(probe), storage_(config.size) {
  socket.register_b_transport(this, &Flash::b_transport);
  socket.register_transport_dbg(this, &Flash::transport_dbg);
  socket.register_get_direct_mem_ptr(this, &Flash::get_direct_mem_ptr);
}

tlm::tlm_response_status Flash::check(const tlm::tlm_generic_payload& payload) const {
  const std::uint64_t length = payload.get_data_length();
  const std::uint64_t width = payload.get_streaming_width();
  if (payload.get_address() > config_.size || length > config_.size - payload.get_address()) {
    return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  }
  if (payload.get_byte_enable_ptr() != nullptr) {
    return tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;
  }
  return length == 0 || (width != 0 && width < length) ? tlm::TLM_BURST_ERROR_RESPONSE
                                                       : tlm::TLM_OK_RESPONSE;
}

void Flash::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  payload.set_response_status(check(payload));
  delay += to_sc_time(config_.latency);
  if (!payload.is_response_ok() || payload.get_data_ptr() == nullptr) {
    return;
  }
  if (payload.is_read()) {
    read(payload.get_address(), {payload.get_data_ptr(), payload.get_data_length()});
  } else if (payload.is_write()) {
    const State before = std::exchange(state_, write(payload));
    if ((before == State::array) != (state_ == State::array)) {
      socket->invalidate_direct_mem_ptr(0, config_.size - 1);
    }
  }
}

unsigned Flash::transport_dbg(tlm::tlm_generic_payload& payload) {
  if (!payload.is_read() || check(payload) == tlm::TLM_ADDRESS_ERROR_RESPONSE) {
    return 0;
  }
  read(payload.get_address(), {payload.get_data_ptr(), payload.get_data_length()});
  return payload.get_data_length();
}

bool Flash::get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi) {
  dmi.allow_read();
  dmi.set_dmi_ptr(bytes().data());
  dmi.set_start_address(0);
  dmi.set_end_address(config_.size - 1);
  dmi.set_read_latency(to_sc_time(config_.latency));
  return payload.is_read() && state_ == State::array;
}

void Flash::read(std::uint64_t offset, std::span<std::uint8_t> data) const {
  for (std::uint8_t& byte : data) {
    if (state_ == State::array) {
      byte = bytes()[offset];
    } else {
      byte = offset % (kBankBytes / kChips) == 0 ? answer(offset % kSectorBytes / kBankBytes) : 0;
    }
    ++offset;
  }
}

std::uint8_t Flash::answer(std::uint64_t word) const {
  if (state_ == State::identifier) {
    return word < kMakerAndPart.size() ? kMakerAndPart[word] : 0;
  }
  if (state_ == State::query) {
    const auto table = query_table(config_.size);
    return word - kFirstQueryWord < table.size() ? table[word - kFirstQueryWord] : 0;
  }
  return kReady;
}

Flash::State Flash::write(const tlm::tlm_generic_payload& payload) {
  const std::span data(payload.get_data_ptr(), payload.get_data_length());
  const std::uint64_t offset = payload.get_address();
  switch (state_) {
    case State::program:
      std::ranges::copy(data, &bytes()[offset]);
      return State::status;
    case State::erase:
      if (data[0] == kConfirm) {
        std::fill_n(&bytes()[offset - offset % kSectorBytes], kSectorBytes, 0xFF);
      }
      return State::status;
    case State::buffer_count:
      words_left_ = 1 + data[0] + (data.size() > 1 ? data[1] << 8 : 0);
      return State::buffer_data;
    case State::buffer_data:
      std::ranges::copy(data, &bytes()[offset]);
      return --words_left_ == 0 ? State::buffer_end : state_;
    case State::lock:
    case State::buffer_end:
      return State::status;
    default:
      return begin_command(payload);
  }
}

Flash::State Flash::begin_command(const tlm::tlm_generic_payload& payload) {
  switch (payload.get_data_ptr()[0]) {
    case 0x10:
    case 0x40:
      return State::program;
    case 0x20:
      return State::erase;
    case 0x60:
      return State::lock;
    case 0x70:
      return State::status;
    case 0x90:
      return State::identifier;
    case 0x98:
      return State::query;
    case 0xE8:
      return State::buffer_count;
    case 0x50:  // Clears the status.
    case 0xF0:  // AMD's reset, which a driver sends before it knows the chip.
    case 0xFF:
      return State::array;
    default:
      probe_.warning(
          {.time = now(),
           .device = basename(),
           .cause = fmt::format("the write to offset {:#x} is no flash command, and is ignored",
                                payload.get_address()),
           .pc = origin_of(payload).pc,
           .kind = "no command"});
      return State::array;
  }
}

}  // namespace edgevp::flash

#include "models/dma/channel.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <utility>

#include "models/common/axi_stream.h"

namespace edgevp::dma {
namespace {

/// No AXI burst crosses a multiple of this.
constexpr std::uint64_t kBurstBoundary = 4096;

const char* explain(Response response) {
  switch (response) {
    case Response::denied:
      return "it is closed to the normal world";
    case Response::decode_error:
      return "nothing is mapped there";
    default:
      return "the target answered with an error";
  }
}

}  // namespace

using namespace abi::dma;

Channel::Channel(const sc_core::sc_module_name& name, const char* label, const Config& config,
                 BusMaster& master, Probe& probe)
    : sc_module(name),
      interrupts("interrupts", duration(1, config.clock)),
      config_(config),
      edges_(config.clock),
      master_(master),
      label_(label),
      probe_(probe) {
  SC_THREAD(run);
  set_stack_size(1 << 20);
  SC_METHOD(check_hang);
  sensitive << hang_check_;
  dont_initialize();
}

std::uint32_t Channel::control() const {
  return state_.control | control::kReadsOne | interrupts.control();
}

std::uint32_t Channel::status() const {
  std::uint32_t value = state_.errors | interrupts.causes();
  if (config_.mode != Mode::simple) {
    value |= status::kHasScatterGather | interrupts.counts();
  }
  return value | (halted() ? status::kHalted : 0) | (state_.idle && running() ? status::kIdle : 0);
}

void Channel::write_control(std::uint32_t value, Pc pc) {
  if ((value & control::kRun) != 0 && (state_.errors != 0 || state_.stopped_by_other)) {
    warn("not reset", "after an error in either channel, both stay halted until a reset", pc);
    value &= ~control::kRun;
  }
  state_.idle = state_.idle && running();
  state_.control = value & (control::kRun | control::kKeyhole | control::kCyclic);
  interrupts.write_control(value);
  wake();
}

void Channel::write_length(std::uint32_t value, Pc pc) {
  if (state_.work != Work::none) {
    warn("busy", "LENGTH was written during a transfer, and is ignored", pc);
    return;
  }
  state_.length = fit_length(value, pc);
  if (state_.length != 0 && may_start("LENGTH", Mode::simple, pc)) {
    state_.work = Work::buffer;
  }
}

void Channel::write_current_descriptor(std::uint64_t value, Pc pc) {
  if (halted()) {
    state_.current = fit_address(value, alignof(Descriptor), "CURDESC", pc);
    state_.next.reset();
  } else {
    warn("busy", "CURDESC is writable only while the channel is halted", pc);
  }
}

void Channel::write_tail_descriptor(std::uint64_t value, bool is_lower_half, Pc pc) {
  // In cyclic mode the tail is meant to be any value that is no descriptor of the ring.
  if ((state_.control & control::kCyclic) != 0) {
    value -= value % alignof(Descriptor);
  }
  state_.tail = fit_address(value, alignof(Descriptor), "TAILDESC", pc);
  const bool starts = tail_write_starts(is_lower_half);
  if (starts && state_.work == Work::buffer) {
    warn("busy", "TAILDESC was written during a simple transfer, and starts nothing", pc);
  } else if (starts && may_start("TAILDESC", Mode::scatter_gather, pc)) {
    state_.work = Work::descriptors;
  }
}

bool Channel::tail_write_starts(bool is_lower_half) {
  const bool is_wide = config_.addressing == Addressing::bits64;
  if (!is_lower_half) {
    const bool awaited = std::exchange(state_.awaits_upper_half, false);
    if (awaited && state_.work == Work::none) {
      end_hang();
    }
    return awaited || is_wide;
  }
  // A chain above 4 GiB can be for a wide core only.
  state_.awaits_upper_half = is_wide || (state_.current > UINT32_MAX && state_.tail <= UINT32_MAX);
  if (state_.awaits_upper_half && state_.work == Work::none) {
    begin_hang("a 64-bit core starts on the write to TAILDESC's upper half, which must come last");
  }
  return !state_.awaits_upper_half;
}

void Channel::pair_with(Channel& other) {
  other_ = &other;
  other.other_ = this;
}

void Channel::reset() {
  state_ = {};
  address = 0;
  interrupts.reset();
  abandon();
}

void Channel::abandon() {
  abandoned_ = true;
  state_.work = Work::none;
  end_hang();
  wake();
}

bool Channel::may_start(const char* name, Mode needed, Pc pc) {
  const bool has_mode = config_.mode == Mode::both || config_.mode == needed;
  if (!has_mode || !running()) {
    warn("not started",
         fmt::format("the write to {} starts nothing, because {}", name,
                     has_mode ? "the channel is halted" : "the core is built for the other mode"),
         pc);
    return false;
  }
  state_.idle = false;
  state_.pc = pc;
  wake();
  return true;
}

std::uint32_t Channel::fit_length(std::uint32_t bytes, Pc pc) {
  const std::uint32_t kept = bytes & config_.max_length();
  if (kept != bytes) {
    warn("length",
         fmt::format("a length of {} is too wide for the {}-bit length register, and acts as {}",
                     bytes, config_.length_bits, kept),
         pc);
  }
  return kept;
}

std::uint64_t Channel::fit_address(std::uint64_t value, unsigned alignment, const char* what,
                                   Pc pc) {
  const std::uint64_t kept = value - value % alignment;
  if (kept != value) {
    warn("misaligned",
         fmt::format("{} {:#x} is misaligned: it must be a multiple of {}, and acts as {:#x}", what,
                     value, alignment, kept),
         pc);
  }
  return kept & config_.address_mask();
}

void Channel::run() {
  while (true) {
    abandoned_ = false;
    if (state_.work == Work::buffer) {
      run_buffer();
    } else if (state_.work == Work::descriptors && running()) {
      run_descriptor();
    } else {
      state_.work = Work::none;
      sleep();
    }
  }
}

void Channel::run_buffer() {
  const Buffer buffer{.address = fit_address(address, config_.alignment, "the buffer", state_.pc),
                      .bytes = state_.length};
  if (!sleep_until(edges_.time_of(edges_.next() + config_.start_cycles))) {
    return;
  }
  const std::optional<Moved> moved = move(buffer);
  if (abandoned_) {
    return;
  }
  state_.work = Work::none;
  if (moved && moved->error != 0) {
    fail(moved->error);
  } else if (moved) {
    state_.length = moved->bytes;
    state_.idle = true;
    interrupts.raise(interrupt::kComplete);
  }
}

void Channel::run_descriptor() {
  if (state_.next) {
    state_.current = fit_address(*state_.next, alignof(Descriptor), "a next pointer", state_.pc);
    state_.next.reset();
  }
  Descriptor fetched{};
  const auto used = std::as_writable_bytes(std::span(&fetched, 1));
  sc_core::sc_time delay = edges_.until(edges_.next() + config_.start_cycles);
  const Response response =
      master_.read(state_.current, used.first(offsetof(Descriptor, application)), delay);
  if (!descriptor_accessed(response, delay)) {
    return;
  }
  if ((fetched.status & descriptor::kComplete) != 0 && (state_.control & control::kCyclic) == 0) {
    warn("stale descriptor",
         fmt::format("the descriptor at {:#x} is already marked complete; clear "
                     "its status and clean the cache before reusing it",
                     state_.current));
    fail(status::kSgInternalError);
    return;
  }
  const std::optional<Moved> moved = move_described(fetched);
  if (!moved) {
    return;
  }

  // The descriptor's error bits lie in the same order as DMASR's.
  fetched.status = descriptor::kComplete | moved->bytes |
                   moved->error * (descriptor::kInternalError / status::kInternalError);
  if (receives()) {
    fetched.status |= (state_.in_packet ? 0 : descriptor::kStartOfFrame) |
                      (moved->ended_packet ? descriptor::kEndOfFrame : 0);
  }
  delay = sc_core::SC_ZERO_TIME;
  const std::uint64_t status_address = state_.current + offsetof(Descriptor, status);
  if (!descriptor_accessed(master_.write_object(status_address, fetched.status, delay), delay)) {
    return;
  }
  if (moved->error != 0) {
    fail(moved->error);
    return;
  }
  complete_descriptor(fetched.next, moved->ended_packet);
}

std::optional<Channel::Moved> Channel::move_described(const Descriptor& described) {
  const Buffer buffer{
      .address = fit_address(described.buffer, config_.alignment, "the buffer", state_.pc),
      .bytes = fit_length(described.control & descriptor::kLengthMask, state_.pc),
      .ends_packet = !receives() && (described.control & descriptor::kEndOfFrame) != 0,
      .keyhole = (state_.control & control::kKeyhole) != 0};
  if (buffer.bytes == 0) {
    warn("empty descriptor", fmt::format("the descriptor at {:#x} has length 0; was it cleaned "
                                         "from the cache?",
                                         state_.current));
    return Moved{.error = status::kInternalError};
  }
  return move(buffer);
}

void Channel::complete_descriptor(std::uint64_t next, bool ended_packet) {
  state_.next = next;
  state_.in_packet = !ended_packet;
  if (ended_packet) {
    interrupts.packet_ended();
  }
  if (state_.current != state_.tail) {
    return;
  }
  state_.work = Work::none;
  state_.idle = true;
  if (state_.in_packet) {
    begin_hang(receives() ? "the descriptors ran out inside a packet: it is longer than their "
                            "buffers, or the stream has no TLAST"
                          : "the tail descriptor lacks end-of-frame, so the stream has no TLAST");
  }
}

bool Channel::descriptor_accessed(Response response, const sc_core::sc_time& delay) {
  if (!sleep_until(now() + delay.value())) {
    return false;
  }
  if (response != Response::okay) {
    warn("bus error", fmt::format("cannot reach the descriptor at {:#x}: {}", state_.current,
                                  explain(response)));
    fail(response == Response::slave_error ? status::kSgSlaveError : status::kSgDecodeError);
  }
  return response == Response::okay;
}

std::uint32_t Channel::burst_bytes(const Buffer& buffer, std::uint32_t offset) const {
  const std::uint64_t to_boundary = kBurstBoundary - (buffer.address + offset) % kBurstBoundary;
  // Rounded up, because only a buffer's last beat may be partial.
  const std::uint64_t beats =
      std::min<std::uint64_t>(config_.burst_beats, (to_boundary + kBeatBytes - 1) / kBeatBytes);
  return std::min<std::uint64_t>(buffer.bytes - offset, (buffer.keyhole ? 1 : beats) * kBeatBytes);
}

std::uint32_t Channel::data_error(Response response, std::uint64_t at) {
  warn("bus error", fmt::format("cannot reach the buffer at {:#x}: {}", at, explain(response)));
  return response == Response::slave_error ? status::kSlaveError : status::kDecodeError;
}

void Channel::fail(std::uint32_t error) {
  state_.errors |= error;
  state_.control &= ~control::kRun;
  state_.work = Work::none;
  interrupts.raise(interrupt::kError);
  if (other_ != nullptr) {
    other_->state_.stopped_by_other = true;
    other_->state_.control &= ~control::kRun;
    other_->abandon();
  }
}

bool Channel::sleep_until(Picoseconds time) {
  while (!abandoned_ && now() < time) {
    wait(to_sc_time(time - now()), wake_);
  }
  return !abandoned_;
}

bool Channel::sleep() {
  if (!abandoned_) {
    wait(wake_);
  }
  return !abandoned_;
}

void Channel::begin_hang(const char* cause) {
  hang_ = cause;
  hang_deadline_ = now() + edges_.time_of(config_.patience);
  hang_check_.notify(to_sc_time(hang_deadline_ - now()));
}

void Channel::check_hang() {
  if (hang_ != nullptr && now() < hang_deadline_) {
    hang_check_.notify(to_sc_time(hang_deadline_ - now()));
  } else if (hang_ != nullptr) {
    warn("hang", fmt::format("nothing has moved for {} cycles: {}", config_.patience, hang_));
    end_hang();
  }
}

void Channel::report_busy(Picoseconds start) {
  probe_.busy(get_parent_object()->basename(), label_, start, now());
}

void Channel::warn(std::string kind, const std::string& cause, Pc pc) {
  probe_.warning({.time = now(),
                  .device = get_parent_object()->basename(),
                  .cause = fmt::format("{}: {}", label_, cause),
                  .pc = pc,
                  .kind = std::move(kind)});
}

}  // namespace edgevp::dma

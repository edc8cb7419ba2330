#include "models/rtl/clock.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "models/common/error.h"

namespace edgevp::rtl {
namespace {

constexpr int kPowerOnCycles = 16;
/// A design that computes for long is compared only this often, for it may hold large memories.
constexpr std::uint64_t kComparisonInterval = 16;

}  // namespace

Clock::Clock(const sc_core::sc_module_name& name, Design& design, Pin clock, Pin reset_pin,
             const Config& config, Probe& probe)
    : sc_module(name),
      design_(design),
      ports_(design, device()),
      clock_(ports_.sized(clock, 1)),
      reset_pin_(ports_.sized(reset_pin, 1)),
      config_(config),
      probe_(probe),
      edges_(config_.clock),
      snapshot_(design.state().size()) {
  const Port* port = ports_.port_of(reset_pin);
  resets_when_high_ = config.reset_level == ResetLevel::guessed
                          ? port != nullptr && port->resets_when_high
                          : config.reset_level == ResetLevel::high;
  SC_METHOD(tick);
  sensitive << tick_;
  dont_initialize();
  SC_METHOD(on_reset_change);
  sensitive << reset;
}

Clock::~Clock() {
  design_.close_waveform();
}

void Clock::record_waveform(const std::filesystem::path& path) {
  dumping_ = design_.open_waveform(path);
  if (!dumping_) {
    throw InputError("cannot write the waveform '{}'", path.string());
  }
}

void Clock::before_end_of_elaboration() {
  if (reset.bind_count() == 0) {
    reset(never_);
  }
}

void Clock::evaluate() {
  try {
    if (!stopped_) {
      design_.evaluate();
    }
  } catch (const DesignStopped& stop) {
    stopped_ = true;
    probe_.failure(Status::fault,
                   {.time = now(), .device = std::string(device()), .cause = stop.what()});
  }
}

void Clock::start_of_simulation() {
  reset_pin_.write(resets_when_high_ ? 1 : 0);
  for (int phase = 0; phase <= 2 * kPowerOnCycles; ++phase) {
    clock_.write(phase % 2);
    evaluate();
  }
}

void Clock::on_reset_change() {
  if (reset.read()) {
    reset_unseen_ = true;
    std::ranges::for_each(adapters_, &Adapter::on_reset);
  }
  wake();
}

std::uint64_t Clock::wake() {
  woken_for_ = edges_.next();
  // An earlier notification stands. If it is for this very instant, tick() schedules the next.
  tick_.notify(edges_.until(woken_for_));
  return woken_for_;
}

void Clock::warn(std::string kind, std::string cause, std::optional<std::uint64_t> pc) {
  probe_.warning({.time = now(),
                  .device = std::string(device()),
                  .cause = std::move(cause),
                  .pc = pc,
                  .kind = std::move(kind)});
}

void Clock::tick() {
  const std::uint64_t edge = edges_.next() - 1;
  const Adapter::Activity activity = run_adapters(edge);
  quiet_cycles_ = activity == Adapter::Activity::none ? quiet_cycles_ + 1 : 0;
  const bool compare = quiet_cycles_ != 0 && (quiet_cycles_ < kComparisonInterval ||
                                              quiet_cycles_ % kComparisonInterval == 0);
  bool at_rest = false;
  if (compare) {
    at_rest = !rise_and_compare(edge);
  } else {
    rise(edge);
  }

  if (activity == Adapter::Activity::beat) {
    busy_from_ = busy_from_.value_or(edge - 1);
    busy_to_ = edge;
  } else if (at_rest) {
    report_busy();
  } else if (compare) {
    busy_to_ = edge;
  }
  if (!stopped_ && (!at_rest || woken_for_ > edge)) {
    tick_.notify(edges_.until(edge + 1));
  }
}

Adapter::Activity Clock::run_adapters(std::uint64_t edge) {
  const bool in_reset = std::exchange(reset_unseen_, false) || reset.read();
  reset_pin_.write(in_reset == resets_when_high_ ? 1 : 0);
  for (Adapter* adapter : adapters_) {
    in_reset ? adapter->hold_in_reset() : adapter->drive(edge);
  }
  clock_.write(0);
  evaluate();
  if (in_reset) {
    report_busy();
    return Adapter::Activity::pending;
  }
  Adapter::Activity activity = Adapter::Activity::none;
  for (Adapter* adapter : adapters_) {
    activity = std::max(activity, adapter->sample());
  }
  return activity;
}

void Clock::rise(std::uint64_t edge) {
  dump(edges_.time_of(edge) - edges_.period() / 2);
  clock_.write(1);
  evaluate();
  dump(edges_.time_of(edge));
  ++cycles_;
}

/// Returns whether the cycle changed anything.
bool Clock::rise_and_compare(std::uint64_t edge) {
  const std::span<const std::byte> state = design_.state();
  std::memcpy(snapshot_.data(), state.data(), state.size());
  rise(edge);
  clock_.write(0);
  evaluate();
  return std::memcmp(snapshot_.data(), state.data(), state.size()) != 0;
}

void Clock::dump(Picoseconds time) {
  if (!dumping_) {
    return;
  }
  if (cycles_ < config_.waveform_cycles) {
    design_.dump_waveform(time);
    return;
  }
  dumping_ = false;
  design_.close_waveform();
  warn("waveform", fmt::format("the waveform ends here, at its limit of {} cycles", cycles_));
}

void Clock::report_busy() {
  if (busy_from_) {
    probe_.busy(device(), "stream", edges_.time_of(*busy_from_), edges_.time_of(busy_to_));
    busy_from_.reset();
  }
}

}  // namespace edgevp::rtl

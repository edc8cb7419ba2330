#include "models/rtl/stream_adapters.h"

#include <algorithm>
#include <utility>

namespace edgevp::rtl {

StreamToPins::StreamToPins(Clock& clock, const StreamPins& pins)
    : clock_(clock), pins_(clock.ports().checked(pins, true)), source_(pins.tvalid, pins.tready) {
  clock.add(*this);
}

bool StreamToPins::receive(const Beats& beats) {
  if (clock_.reset.read()) {
    return false;
  }
  beats_ = beats;
  first_edge_ = clock_.wake();
  sc_core::wait(released_);
  return taken_;
}

void StreamToPins::drive(std::uint64_t edge) {
  if (beats_ && edge >= first_edge_ && !beat_is_complete_) {
    fill();
  }
  source_.drive(beat_is_complete_, clock_.stalls());
}

void StreamToPins::fill() {
  const std::span lanes = pins_.tdata.lanes();
  std::span<const std::uint8_t>& left = beats_->data;
  const std::size_t count = std::min({lanes.size() - beat_.size(), left.size(), kBeatBytes});
  beat_.insert(beat_.end(), left.begin(), left.begin() + static_cast<std::ptrdiff_t>(count));
  left = left.subspan(count);
  // At the stream's own width there is no converter, and a partial beat passes as it is.
  beat_is_complete_ = beat_.size() == lanes.size() ||
                      (left.empty() && (beats_->last || lanes.size() == kBeatBytes));
  if (!beat_is_complete_) {
    return;
  }
  std::fill(std::ranges::copy(beat_, lanes.begin()).out, lanes.end(), 0);
  pins_.tkeep.write_ones(beat_.size());
  pins_.tstrb.write_ones(beat_.size());
  pins_.tlast.write(beats_->last && left.empty() ? 1 : 0);
  if (!pins_.tkeep.exists() && lanes.size() != kBeatBytes && beat_.size() < lanes.size()) {
    clock_.warn("tkeep", "the input stream has no TKEEP, so a packet's end is padded with zeros",
                beats_->pc);
  }
}

Adapter::Activity StreamToPins::sample() {
  if (!beats_) {
    return Activity::none;
  }
  if (beat_is_complete_ ? !source_.sample() : beat_.empty()) {
    return source_.offering() ? Activity::none : Activity::pending;
  }
  if (std::exchange(beat_is_complete_, false)) {
    beat_.clear();
  }
  if (beats_->data.empty()) {
    release(true);
  }
  return Activity::beat;
}

void StreamToPins::hold_in_reset() {
  source_.drive(false, clock_.stalls());
}

void StreamToPins::on_reset() {
  beat_.clear();
  beat_is_complete_ = false;
  if (beats_) {
    release(false);
  }
}

void StreamToPins::release(bool taken) {
  taken_ = taken;
  beats_.reset();
  released_.notify();
}

PinsToStream::PinsToStream(Clock& clock, const StreamPins& pins, StreamOutput& output)
    : clock_(clock),
      pins_(clock.ports().checked(pins, false)),
      output_(output),
      sink_(pins.tvalid, pins.tready) {
  clock.add(*this);
  sc_core::sc_spawn([this] { forward(); });
}

void PinsToStream::drive(std::uint64_t /*edge*/) {
  sink_.drive(slice_.size() < kSliceBeats, clock_.stalls());
}

Adapter::Activity PinsToStream::sample() {
  const Sink::Sample sampled = sink_.sample({pins_.tdata, pins_.tkeep, pins_.tlast});
  if (sampled.violation != nullptr) {
    clock_.warn("handshake", std::string("on the output stream, ") + sampled.violation);
  }
  if (!sampled.taken) {
    return sink_.is_stalled() ? Activity::pending : Activity::none;
  }
  if (slice_.size() == kSliceBeats) {
    clock_.warn("overrun", "the output stream has no TREADY, and loses a beat that had to wait");
    return Activity::beat;
  }

  const std::span lanes = pins_.tdata.lanes();
  for (unsigned lane = 0; lane < lanes.size(); ++lane) {
    if (!pins_.tkeep.exists() || pins_.tkeep.bit(lane)) {
      unsent_.push_back(lanes[lane]);
    }
  }
  const bool last = pins_.tlast.high();
  if (last && unsent_.empty()) {
    clock_.warn("tkeep",
                "TKEEP keeps no byte of a beat with TLAST; its lowest is sent all the same");
    unsent_.push_back(lanes[0]);
  }
  const auto end =
      unsent_.end() - static_cast<std::ptrdiff_t>(last ? 0 : unsent_.size() % kBeatBytes);
  if (end != unsent_.begin()) {
    slice_.push_back({{unsent_.begin(), end}, last});
    unsent_.erase(unsent_.begin(), end);
  }
  arrived_.notify();
  return Activity::beat;
}

void PinsToStream::hold_in_reset() {
  sink_.drive(false, clock_.stalls());
  sink_.reset();
  slice_.clear();
  unsent_.clear();
  output_.abandon_packet();
}

void PinsToStream::forward() {
  while (true) {
    while (slice_.empty()) {
      sc_core::wait(arrived_);
    }
    const Beat beat = std::move(slice_.front());
    slice_.pop_front();
    clock_.wake();
    output_.send({.data = beat.data, .last = beat.last});
  }
}

}  // namespace edgevp::rtl

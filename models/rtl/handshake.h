#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <random>

#include "models/rtl/pin.h"

/// Our end of one VALID/READY channel of a design.
namespace edgevp::rtl {

/// Seeded idle cycles, with which a bench shakes out a design's handshakes. The default has none.
class Stalls {
 public:
  Stalls() = default;
  Stalls(unsigned percent, unsigned seed) : percent_(percent), random_(seed) {}

  bool next() { return percent_ != 0 && random_() % 100 < percent_; }

 private:
  unsigned percent_ = 0;
  std::minstd_rand random_;
};

/// Drives VALID. A stall delays an offer, but never withdraws one. Without READY, all are taken.
class Source {
 public:
  Source(Pin valid, Pin ready) : valid_(valid), ready_(ready) {}

  void drive(bool has_payload, Stalls& stalls) {
    offering_ = has_payload && (offering_ || !stalls.next());
    valid_.write(offering_);
  }

  bool offering() const { return offering_; }

  /// Whether the payload is taken at this edge.
  bool sample() {
    const bool taken = offering_ && (!ready_.exists() || ready_.high());
    offering_ = offering_ && !taken;
    return taken;
  }

 private:
  Pin valid_, ready_;
  bool offering_ = false;
};

/// Drives READY, and checks that the design holds VALID and its payload until they are taken.
class Sink {
 public:
  struct Sample {
    bool taken = false;
    const char* violation = nullptr;
  };

  Sink(Pin valid, Pin ready) : valid_(valid), ready_(ready) {}

  void drive(bool has_room, Stalls& stalls) {
    stalled_ = has_room && stalls.next();
    ready_.write(has_room && !stalled_);
  }

  /// Whether READY is low only for a stall.
  bool is_stalled() const { return stalled_; }

  /// The same as below, for signals of any width, which are compared by an FNV-1a hash.
  Sample sample(std::initializer_list<Pin> payload) {
    std::uint64_t hash = 0xCBF2'9CE4'8422'2325;
    for (const Pin& pin : valid_.high() ? payload : std::initializer_list<Pin>{}) {
      for (const std::uint8_t lane : pin.lanes()) {
        hash = (hash ^ lane) * 0x100'0000'01B3;
      }
    }
    return sample(hash);
  }

  /// `payload` holds all of the channel's other signals.
  Sample sample(std::uint64_t payload) {
    Sample result{.taken = valid_.high() && (!ready_.exists() || ready_.high())};
    if (held_ && !valid_.high()) {
      result.violation = "VALID fell before READY was high";
    } else if (held_ && *held_ != payload) {
      result.violation = "the payload changed while VALID waited for READY";
    }
    held_ = valid_.high() && !result.taken ? std::optional(payload) : std::nullopt;
    return result;
  }

  void reset() { held_.reset(); }

 private:
  Pin valid_, ready_;
  std::optional<std::uint64_t> held_;
  bool stalled_ = false;
};

}  // namespace edgevp::rtl

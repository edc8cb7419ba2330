#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <span>

#include "sw/abi/gic.h"

namespace edgevp::gic {

struct Interrupt {
  bool group1 = false;
  bool enabled = false;
  bool edge_triggered = false;
  bool line = false;
  bool latched = false;  ///< Made pending by an edge or by software.
  bool active = false;
  std::uint8_t priority = 0;
  std::uint8_t targets = 1;  ///< A bit for each core that may take it.
  std::uint8_t senders = 0;  ///< Of a software-generated one: the cores that have made it pending.

  bool pending() const { return latched || senders != 0 || (line && !edge_triggered); }
};

/// The state of a GICv2 as one core sees it, and the rules for choosing an interrupt. Control words
/// and priorities are as the secure world sees them. Of several cores' arbiters, the first keeps
/// the shared interrupts and the distributor's control for all.
class Arbiter {
 public:
  Arbiter();

  std::array<Interrupt, abi::gic::kInterrupts> interrupts;
  std::uint32_t distributor_control = 0;
  std::uint32_t cpu_control = 0;
  std::uint8_t priority_mask = 0;
  unsigned binary_point = 0;
  unsigned group1_binary_point = 1;

  /// `all` are the arbiters of every core, this one among them.
  void join(std::span<Arbiter> all);
  unsigned cores() const { return all_.empty() ? 1 : all_.size(); }
  unsigned core() const { return all_.empty() ? 0 : this - all_.data(); }
  Arbiter& of_core(unsigned number) { return number < all_.size() ? all_[number] : *this; }

  Interrupt& interrupt(unsigned id) {
    return (id < abi::gic::kFirstShared ? *this : of_core(0)).interrupts.at(id);
  }
  const Interrupt& interrupt(unsigned id) const {
    return (id < abi::gic::kFirstShared ? *this : first()).interrupts[id];
  }

  void set_line(unsigned id, bool level);

  /// The interrupt that the core is being told of.
  std::optional<unsigned> signalled() const;
  bool is_fiq(unsigned id) const;

  /// What the highest-pending and acknowledge registers read as.
  unsigned highest_pending_id(bool secure) const;
  unsigned acknowledge_id(bool secure) const;

  void acknowledge(bool secure);
  /// Returns false if the interrupt was not active.
  bool end(unsigned id, bool secure);
  void deactivate(unsigned id, bool secure);

  std::uint8_t running_priority() const;

  /// The normal world can neither see nor change group 0.
  bool is_visible(unsigned id, bool secure) const {
    return id < interrupts.size() && (secure || interrupt(id).group1);
  }

 private:
  const Arbiter& first() const { return all_.empty() ? *this : all_.front(); }
  std::optional<unsigned> highest_pending() const;
  unsigned id_as_read(std::optional<unsigned> id, bool secure) const;
  std::uint8_t group_priority(const Interrupt& state) const;

  std::span<Arbiter> all_;
  std::set<std::uint8_t> active_priorities_;
};

}  // namespace edgevp::gic

#include "models/gic/arbiter.h"

#include <bit>

namespace edgevp::gic {

namespace reg = abi::gic;

namespace {

std::uint32_t group_enable(const Interrupt& interrupt) {
  return interrupt.group1 ? reg::kEnableGroup1 : reg::kEnableGroup0;
}

}  // namespace

Arbiter::Arbiter() {
  for (unsigned id = 0; id < reg::kFirstPrivate; ++id) {
    interrupts[id].enabled = true;
    interrupts[id].edge_triggered = true;
  }
}

void Arbiter::join(std::span<Arbiter> all) {
  all_ = all;
  for (unsigned id = 0; id < reg::kFirstShared; ++id) {
    interrupts[id].targets = 1U << core();
  }
}

void Arbiter::set_line(unsigned id, bool level) {
  Interrupt& state = interrupt(id);
  state.latched |= state.edge_triggered && level && !state.line;
  state.line = level;
}

std::optional<unsigned> Arbiter::highest_pending() const {
  std::optional<unsigned> best;
  unsigned to_beat = priority_mask;
  for (unsigned id = 0; id < interrupts.size(); ++id) {
    const Interrupt& state = interrupt(id);
    if (state.enabled && state.pending() && !state.active && (state.targets >> core() & 1) != 0 &&
        (first().distributor_control & group_enable(state)) != 0 && state.priority < to_beat) {
      best = id;
      to_beat = state.priority;
    }
  }
  return best;
}

std::uint8_t Arbiter::group_priority(const Interrupt& state) const {
  const bool own_point = state.group1 && (cpu_control & reg::kCommonBinaryPoint) == 0;
  return state.priority & 0xffU << (own_point ? group1_binary_point : binary_point + 1);
}

std::uint8_t Arbiter::running_priority() const {
  return active_priorities_.empty() ? reg::kLowestPriority : *active_priorities_.begin();
}

std::optional<unsigned> Arbiter::signalled() const {
  const std::optional<unsigned> id = highest_pending();
  if (id && (cpu_control & group_enable(interrupt(*id))) != 0 &&
      group_priority(interrupt(*id)) < running_priority()) {
    return id;
  }
  return std::nullopt;
}

bool Arbiter::is_fiq(unsigned id) const {
  return !interrupt(id).group1 && (cpu_control & reg::kGroup0AsFiq) != 0;
}

unsigned Arbiter::id_as_read(std::optional<unsigned> id, bool secure) const {
  if (!id || !is_visible(*id, secure)) {
    return reg::kSpurious;
  }
  const bool held_back =
      secure && interrupt(*id).group1 && (cpu_control & reg::kAcknowledgeGroup1) == 0;
  const unsigned senders = interrupt(*id).senders;
  const unsigned sender = senders != 0 ? std::countr_zero(senders) : 0;
  return held_back ? reg::kOtherGroup : *id | sender << reg::kSenderShift;
}

unsigned Arbiter::highest_pending_id(bool secure) const {
  return id_as_read(highest_pending(), secure);
}

unsigned Arbiter::acknowledge_id(bool secure) const {
  return id_as_read(signalled(), secure);
}

void Arbiter::acknowledge(bool secure) {
  const unsigned id = acknowledge_id(secure) & reg::kIdMask;
  if (id < interrupts.size()) {
    interrupt(id).latched = false;
    interrupt(id).senders &= interrupt(id).senders - 1;
    interrupt(id).active = true;
    active_priorities_.insert(group_priority(interrupt(id)));
  }
}

bool Arbiter::end(unsigned id, bool secure) {
  if (!is_visible(id, secure) || !interrupt(id).active || active_priorities_.empty()) {
    return false;
  }
  active_priorities_.erase(active_priorities_.begin());
  if ((cpu_control & (secure ? reg::kSplitEnd : reg::kSplitEndGroup1)) == 0) {
    deactivate(id, secure);
  }
  return true;
}

void Arbiter::deactivate(unsigned id, bool secure) {
  if (is_visible(id, secure)) {
    interrupt(id).active = false;
  }
}

}  // namespace edgevp::gic

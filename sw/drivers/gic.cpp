#include "sw/drivers/gic.h"

#include <assert.h>
#include <stdio.h>

#include "sw/abi/gic.h"
#include "sw/abi/memory_map.h"
#include "sw/boot/exceptions.h"
#include "sw/drivers/registers.h"

namespace edgevp::drivers::gic {
namespace {

namespace reg = abi::gic;

constexpr Registers kDistributor(abi::map::kGicDistributor.base);
constexpr Registers kCpuInterface(abi::map::kGicCpuInterface.base);

Handler handlers[reg::kInterrupts];
bool controller_is_on;

std::uint32_t word_of(unsigned id) {
  assert(id < reg::kInterrupts);
  return id / 32 * 4;
}

std::uint32_t bit_of(unsigned id) {
  return 1U << id % 32;
}

/// In an array with a byte for each interrupt.
void write_byte(std::uint32_t array, unsigned id, std::uint8_t value) {
  assert(id < reg::kInterrupts);
  const std::uint32_t offset = array + id / 4 * 4;
  const unsigned shift = id % 4 * 8;
  kDistributor.write(offset, (kDistributor.read(offset) & ~(0xffU << shift)) | value << shift);
}

bool dispatch(boot::ExceptionFrame& /*frame*/) {
  const std::uint32_t acknowledged = kCpuInterface.read(reg::kAcknowledge);
  const unsigned id = acknowledged & reg::kIdMask;
  if (id >= reg::kInterrupts) {
    return true;  // the line fell before the core got here
  }
  if (handlers[id] == nullptr) {
    fprintf(stderr, "interrupt %u is enabled but has no handler\n", id);
    return false;
  }
  handlers[id](id);
  kCpuInterface.write(reg::kEndOfInterrupt, acknowledged);
  return true;
}

}  // namespace

void turn_on() {
  controller_is_on = true;
  kDistributor.set_bits(reg::kDistributorControl, reg::kEnableOwnGroup);
  kCpuInterface.write(reg::kPriorityMask, reg::kLowestPriority);
  kCpuInterface.set_bits(reg::kCpuControl, reg::kEnableOwnGroup);
}

void enable(unsigned id) {
  if (!controller_is_on) {
    turn_on();
  }
  kDistributor.write(reg::kSetEnable + word_of(id), bit_of(id));
}

void disable(unsigned id) {
  kDistributor.write(reg::kClearEnable + word_of(id), bit_of(id));
}

bool has_handler(unsigned id) {
  return id < reg::kInterrupts && handlers[id] != nullptr;
}

bool is_pending(unsigned id) {
  return (kDistributor.read(reg::kSetPending + word_of(id)) & bit_of(id)) != 0;
}

void set_priority(unsigned id, std::uint8_t priority) {
  write_byte(reg::kPriority, id, priority);
}

void attach(unsigned id, Handler handler) {
  assert(id < reg::kInterrupts);
  handlers[id] = handler;
  boot::set_exception_handler(boot::Exception::irq, dispatch);
  enable(id);
}

void raise(unsigned id) {
  assert(id < reg::kFirstPrivate);
  kDistributor.write(reg::kSoftwareInterrupt, reg::kSoftwareToSelf | id);
}

void raise_on(unsigned core, unsigned id) {
  assert(id < reg::kFirstPrivate && core < abi::kMaxCores);
  barrier();
  kDistributor.write(reg::kSoftwareInterrupt, reg::kSoftwareTargetCore0 << core | id);
}

void route(unsigned id, unsigned core) {
  write_byte(reg::kTargets, id, 1U << core);
}

}  // namespace edgevp::drivers::gic

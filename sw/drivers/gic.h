// The interrupt controller. Interrupts are named by their GIC IDs.
//
// A program starts with interrupts masked in the core. It can leave them so and sleep with
// wait_for_interrupt (wait.h), or attach handlers and unmask.
#pragma once

#include <cstdint>

namespace edgevp::drivers::gic {

/// Runs with interrupts masked, and must make the device lower its line.
using Handler = void (*)(unsigned id);

/// Turns on the distributor, and the calling core's interface.
void turn_on();

/// Lets `id` reach the core. The first call turns the controller on.
void enable(unsigned id);
void disable(unsigned id);
bool is_pending(unsigned id);

/// Lower values are more urgent.
void set_priority(unsigned id, std::uint8_t priority);

/// Enables `id`, and calls `handler` for it whenever the core is unmasked.
void attach(unsigned id, Handler handler);
bool has_handler(unsigned id);

/// Raises one of the software-generated interrupts, 0 to 15.
void raise(unsigned id);
/// The same on another core.
void raise_on(unsigned core, unsigned id);

/// Sends a device's interrupt to `core`, in place of the first.
void route(unsigned id, unsigned core);

inline void unmask_interrupts() {
  asm volatile("msr daifclr, #2" ::: "memory");
}
inline void mask_interrupts() {
  asm volatile("msr daifset, #2" ::: "memory");
}

}  // namespace edgevp::drivers::gic

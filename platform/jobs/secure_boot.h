/// The boot ROM's part in starting the secure world.
#pragma once

#include <cstdint>

#include "platform/formats/executables/elf.h"
#include "platform/soc/parameters.h"

namespace edgevp::jobs {

class Simulation;

/// Whether a user's program is to be started by the secure monitor.
bool wants_secure_world(const formats::Executable& program, const soc::Parameters& parameters);

/// Where the core must then start, at EL3.
std::uint64_t secure_monitor_entry();

/// Loads the monitor and the secure application, and tells them of the program and the memory.
void load_secure_world(Simulation& simulation, const formats::Executable& program);

}  // namespace edgevp::jobs

/// The boot ROM's part in starting the secure world.
#pragma once

#include <cstdint>

#include "platform/formats/executables/elf.h"
#include "platform/soc/loader.h"

namespace edgevp::soc {

/// Whether a user's program asks, by a symbol, to be started by the secure monitor.
bool calls_secure_world(const formats::Executable& program);

/// Where the core must then start, at EL3.
std::uint64_t secure_monitor_entry();

/// Loads the monitor and the secure application, and tells them of the program and the memory.
void load_secure_world(Loader& loader, const formats::Executable& program);

}  // namespace edgevp::soc

#pragma once

#include "platform/devices/secure/boot.h"
#include "platform/jobs/simulation.h"

namespace edgevp::jobs {

using soc::load_secure_world;
using soc::secure_monitor_entry;

bool wants_secure_world(const formats::Executable& program, const soc::Parameters& parameters);

}  // namespace edgevp::jobs

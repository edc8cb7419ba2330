/// The observers behind --gdb and --profile.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "models/common/status.h"
#include "platform/jobs/observer.h"

namespace edgevp::jobs {

inline constexpr std::string_view kFoldedProfileFile = "profile.folded";
inline constexpr std::string_view kCallgrindProfileFile = "profile.callgrind";

/// Takes the port at once, so that a refusal comes before any earlier run is overwritten.
std::shared_ptr<Observer> make_gdb_session(std::uint16_t port);

std::shared_ptr<Observer> make_firmware_profile();

/// Lines for the message of a run that has ended so: the callers and registers of a core that has
/// crashed, or where each core was.
std::string describe_cores(Simulation& simulation, Status status);

}  // namespace edgevp::jobs

/// The output of `edgevp describe`.
#pragma once

#include <string>

#include "platform/jobs/network/network_request.h"
#include "platform/soc/platform.h"

namespace edgevp::report {

/// The memory map, the interrupts and the parameters. It elaborates the board.
std::string describe_platform(const soc::Platform& platform);

/// The layers with their shapes and sizes, and the memory that they need.
std::string describe_network(const jobs::PlacedNetwork& placed, const soc::Parameters& parameters);
Json describe_network_as_json(const jobs::PlacedNetwork& placed);

}  // namespace edgevp::report

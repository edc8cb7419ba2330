/// Layer lists and placements as the command line spells them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sw/plan/placement.h"

namespace edgevp::jobs {

/// Reads `4`, `4-6` or `0,2`, and `names` of layers, in which `*` stands for any text. Throws
/// InputError.
std::vector<std::uint32_t> parse_layers(std::string_view text, const plan::Network& network,
                                        const std::vector<std::string>& names = {});

/// The names of the devices that take layers, with commas.
std::string list_devices();

/// Throws InputError, with the names that would do.
plan::Device parse_device(std::string_view name);

/// Reads the LAYERS=DEVICE of each --place. Whether the devices can take the layers is not checked.
/// Then each device of `prefers` gets all the other layers that its rule allows.
plan::Placement parse_placement(const std::vector<std::string>& places,
                                const plan::Network& network,
                                const std::vector<std::string>& names = {},
                                const std::vector<std::string>& prefers = {});

/// The shortest LAYERS=DEVICE words for a placement; none if all is on the core.
std::vector<std::string> spell_placement(const plan::Placement& placement,
                                         const plan::Network& network);

}  // namespace edgevp::jobs

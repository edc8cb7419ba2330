/// Where the secure part ends, and which tensors cross there.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "platform/results/run.h"
#include "sw/devices/secure/abi/part.h"

namespace edgevp::soc {

/// Such as `--place 2-4,7=secure`.
std::string spell_secure_place(const plan::Network& network, const plan::LayerSet& part);

/// Indexed by the tensor's layer, as in `abi::secure::Statistics`.
using Crossings = std::span<const abi::secure::Crossing, plan::kMaxLayers + 1>;

/// `secure.crossings` of result.json.
std::vector<results::Crossing> list_crossings(Crossings crossings);
/// A table with a sentence above it.
std::string describe_crossings(Crossings crossings);
std::string describe_crossings(const plan::Network& network, const plan::LayerSet& part,
                               bool training);

}  // namespace edgevp::soc

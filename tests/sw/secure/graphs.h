/// Graphs for the secure application, and a client's side of the commands that run them.
#pragma once

#include <random>
#include <vector>

#include "tests/sw/secure/host_world.h"

namespace edgevp::secure {

/// Resolved and trainable, of any kinds of layer, with many readers of one tensor, frozen arrays
/// and ties.
plan::Network random_graph(std::mt19937& random);

/// One that `check_part` accepts.
plan::LayerSet random_part(const plan::Network& network, std::mt19937& random);

abi::secure::MakeGraph graph_fields(const plan::Network& network, bool training = true);

/// MAKE_GRAPH and each layer. Gives the first refusal.
Status make_graph(HostWorld& world, const plan::Network& network, const plan::LayerSet& part,
                  bool training = true);

using Outputs = std::vector<std::vector<float>>;

/// A training step with noise for all that enters. Returns all that leaves.
Outputs step_with_noise(HostWorld& world, const plan::Network& network, const plan::LayerSet& part);

bool same_bits(const Outputs& left, const Outputs& right);

}  // namespace edgevp::secure

#pragma once

#include "sw/devices/secure/abi/part.h"

namespace edgevp::secure {

/// The secure world takes any layers that form one connected part of the network.
inline constexpr plan::Rule kRule{
    plan::kTakesAll.layer,
    [](const plan::Network& network, const plan::Placement& placement, plan::Device self) {
      return abi::secure::check_part(network, plan::layers_on(network, placement, self));
    }};

}  // namespace edgevp::secure

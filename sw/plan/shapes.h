#pragma once

#include <initializer_list>
#include <span>

#include "sw/plan/network.h"

/// Each kind of layer's rule for its shapes.
namespace edgevp::plan {

bool within_element_limit(std::initializer_list<uint64_t> factors);

/// As `resolve`. `sizes` has the elements of each source, not counting the layer's lanes.
const char* resolve_shapes(Layer& layer, Shape input, std::span<const uint32_t> sizes,
                           uint32_t lanes);

}  // namespace edgevp::plan

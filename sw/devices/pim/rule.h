#pragma once

#include "sw/plan/placement.h"

namespace edgevp::plan {

inline constexpr Rule kPimRule{[](const Network& network, uint32_t index) -> const char* {
  return network.layers[index].kind == LayerKind::connected
             ? nullptr
             : "the PIM banks take only connected layers";
}};

}  // namespace edgevp::plan

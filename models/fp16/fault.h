#pragma once

#include "sw/devices/fp16/registers.h"

namespace edgevp::fp16 {

/// Thrown inside the engine to end a chain with an error status.
struct Fault {
  abi::fp16::Error error;
};

inline void require(bool condition, abi::fp16::Error error) {
  if (!condition) {
    throw Fault{error};
  }
}

}  // namespace edgevp::fp16

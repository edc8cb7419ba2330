#pragma once

#include <memory>
#include <vector>

#include "models/rtl/design.h"
#include "models/rtl/pin.h"
#include "sw/devices/gradient/registers.h"

/// The gradient block's Verilog, as Verilator compiled it into this program.
namespace edgevp::gradient {

struct CompiledRtl {
  std::unique_ptr<rtl::Design> design;
  rtl::Pin clock;
  rtl::Pin reset_n;
  rtl::StreamPins stream;
  rtl::LitePins registers;
};

/// Sizes are fixed when Verilog is compiled. These were built; none, if Verilator was missing.
std::vector<abi::gradient::Shape> compiled_shapes();

/// Throws InputError, which says how to rebuild, unless `shape` was built.
void require_compiled(const abi::gradient::Shape& shape);

/// Throws likewise.
CompiledRtl instantiate_rtl(const abi::gradient::Shape& shape);

}  // namespace edgevp::gradient

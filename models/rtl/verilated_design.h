#pragma once

#include "models/common/kernel.h"
#include "models/rtl/design.h"

// Verilator's headers expect this name to be global wherever SystemC has been included.
using sc_core::sc_time_stamp;

#include <verilated.h>
#include <verilated_fst_c.h>

namespace edgevp::rtl {

/// `edgevp_verilate` specialises this for each class.
template <typename Top>
struct PortsOf {
  static std::vector<Port> list(Top& /*top*/) { return {}; }
};

/// The `Design` for a class that the CMake function `edgevp_verilate` generated.
template <typename Top>
class VerilatedDesign final : public Design {
  // Declared first, because `top` is built from it.
  struct Context : VerilatedContext {
    Context() {
      threads(1);
      traceEverOn(true);
    }
  } context_;

 public:
  /// Its members are the design's ports.
  Top top{&context_};

  void evaluate() override {
    // $time asks the thread's context, and a program may hold several designs.
    Verilated::threadContextp(&context_);
    context_.time(now());
    top.eval();
  }

  std::vector<Port> ports() const override { return PortsOf<Top>::list(const_cast<Top&>(top)); }

  std::span<const std::byte> state() const override {
    return std::as_bytes(std::span(top.rootp->vlSymsp, 1));
  }

  bool open_waveform(const std::string& path) override {
    constexpr int kAllLevels = 99;
    top.trace(&waveform_, kAllLevels);
    waveform_.open(path.c_str());
    return waveform_.isOpen();
  }

  void dump_waveform(std::uint64_t picoseconds) override { waveform_.dump(picoseconds); }
  void close_waveform() override { waveform_.close(); }

 private:
  VerilatedFstC waveform_;
};

}  // namespace edgevp::rtl

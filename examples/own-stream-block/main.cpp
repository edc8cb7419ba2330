// The whole edgevp program, with running_sum.sv in the place of the gradient block.

#include "platform/cli/main.h"

#include "Vrunning_sum_design.h"
#include "models/rtl/stream_adapters.h"
#include "platform/soc/behind_dma.h"
#include "platform/soc/board.h"

namespace {

using namespace edgevp;

/// The Verilog, its clock, and an adapter between each of its ports and a socket.
struct RunningSum : sc_core::sc_module {
  RunningSum(const sc_core::sc_module_name& name, const rtl::Config& config, Probe& probe)
      : sc_module(name),
        clock("clock", design, design.top.aclk, design.top.aresetn, config, probe),
        input("input", [this](const Beats& beats) { return to_pins.receive(beats); }),
        output("output", config.clock, probe) {}

  rtl::VerilatedDesign<Vrunning_sum> design;
  rtl::Clock clock;
  StreamInput input;
  StreamOutput output;
  rtl::StreamToPins to_pins{clock, "s_axis"};
  rtl::PinsToStream from_pins{clock, "m_axis", output};
};

class RunningSumSubsystem : public soc::Subsystem {
 public:
  void declare(soc::Parameters& parameters) override {
    parameters.frequency("running_sum.clock", config_.clock, soc::setting("Clock of the block"));
    parameters.flag("running_sum.waveform", waveform_, soc::setting("Writes running_sum.fst"));
  }

  void connect(soc::Board& board) override {
    block_ = &board.add<RunningSum>("running_sum", config_, board.probe());
    soc::connect_behind_dma(
        board, {.input = &block_->input, .output = &block_->output, .reset = block_->clock.reset});
  }

  void begin_run(const std::filesystem::path& out) override {
    if (waveform_) {
      block_->clock.record_waveform(out / "running_sum.fst");
    }
  }

 private:
  rtl::Config config_;
  bool waveform_ = false;
  RunningSum* block_ = nullptr;
};

const bool kRegistered = soc::replace_subsystem<RunningSumSubsystem>("gradient");

}  // namespace

int main(int argc, char** argv) {
  return edgevp::cli::main(argc, argv);
}

#include "models/gic/gic.h"
#include "platform/soc/board.h"

namespace edgevp::soc {
namespace {

static_assert(abi::gic::kInterrupts == abi::irq::kCount);

/// The core finds the controller on the board, and binds its inputs to irq.port and fiq.port.
class GicSubsystem final : public Subsystem {
 public:
  void declare(Parameters& parameters) override {
    parameters.time("gic.latency", config_.latency, assumed("Of a register access"));
  }

  void attach(Board& board) override {
    config_.handed_to_normal_world = board.setup().start_el == 1;
    auto& controller = board.add<gic::Gic>("gic", config_, board.probe());
    board.map(abi::map::kGicDistributor, controller.distributor);
    board.map(abi::map::kGicCpuInterface, controller.cpu_interface);
    controller.irq.port.bind(board.add<sc_core::sc_signal<bool>>("core_irq"));
    controller.fiq.port.bind(board.add<sc_core::sc_signal<bool>>("core_fiq"));
    for (unsigned id = abi::gic::kFirstPrivate; id < abi::irq::kCount; ++id) {
      controller.lines[id].bind(board.interrupt(id));
    }
  }

 private:
  gic::Config config_;
};

}  // namespace

void add_gic(DeviceList& devices) {
  devices.add<GicSubsystem>("gic");
}

}  // namespace edgevp::soc

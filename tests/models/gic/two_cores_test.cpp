#include <gtest/gtest.h>

#include "models/gic/gic.h"
#include "tests/support/bench.h"

namespace edgevp::gic {

TEST(GicOfTwoCores, AnInterruptReachesItsTargetAndNamesItsSender) {
  namespace registers = abi::gic;
  test::RecordingProbe probe;
  test::Driver distributor{"distributor"};
  test::Driver cpu{"cpu"};
  Gic controller{"gic", {.handed_to_normal_world = true, .cores = 2}, probe};
  sc_core::sc_vector<sc_core::sc_signal<bool>> outputs{"output", 4};
  distributor.master.socket.bind(controller.distributor.socket);
  cpu.master.socket.bind(controller.cpu_interface.socket);
  controller.irq.port.bind(outputs[0]);
  controller.further_cores[0].irq.port.bind(outputs[1]);
  controller.fiq.port.bind(outputs[2]);
  controller.further_cores[0].fiq.port.bind(outputs[3]);
  const auto be_core = [&](int core) {
    distributor.master.origin.core = cpu.master.origin.core = core;
  };

  test::simulate([&] {
    for (const int core : {0, 1}) {
      be_core(core);
      distributor.write32(registers::kDistributorControl, 1);
      cpu.write32(registers::kCpuControl, 1);
      EXPECT_EQ(distributor.read32(registers::kTargets), 0x0101'0101U << core);
    }
    distributor.write32(registers::kSoftwareInterrupt, registers::kSoftwareToOthers | 3);
    EXPECT_TRUE(outputs[0].read() && !outputs[1].read());
    be_core(0);
    EXPECT_EQ(cpu.read32(registers::kAcknowledge), 0x403);
    cpu.write32(registers::kEndOfInterrupt, 0x403);

    distributor.write32(registers::kTargets + 32, 0b10);
    distributor.write32(registers::kSetEnable + 4, 1);
    distributor.write32(registers::kSetPending + 4, 1);
    EXPECT_TRUE(!outputs[0].read() && outputs[1].read());
    EXPECT_EQ(cpu.read32(registers::kAcknowledge), registers::kSpurious);
    be_core(1);
    EXPECT_EQ(cpu.read32(registers::kAcknowledge), 32);
  });
}

}  // namespace edgevp::gic

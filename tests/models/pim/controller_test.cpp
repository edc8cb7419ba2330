#include "models/pim/controller.h"

#include <gmock/gmock.h>

#include <cstring>
#include <numeric>

#include "models/memory/memory.h"
#include "tests/models/pim/kernel_runner.h"
#include "tests/support/bench.h"

namespace edgevp::pim {
namespace {

namespace regs = abi::pim;
using regs::Command;
using regs::Error;

class ControllerTest : public testing::Test {
 protected:
  static constexpr uint64_t kTable = 0x1000;
  static constexpr uint64_t kBuffers = 0x10000;

  ControllerTest() {
    core_.master.socket.bind(controller_.socket);
    controller_.master.socket.bind(memory_.socket);
    controller_.interrupt.port(line_);
  }

  void select(uint32_t first, uint32_t count) {
    core_.write32(regs::kFirst, first);
    core_.write32(regs::kCount, count);
  }

  void await_interrupt() {
    sc_core::wait(line_.posedge_event());
    core_.write32(regs::kInterrupt, ~0U);
  }

  /// Also sets `took_`.
  Error command(Command what, uint64_t host = 0, uint32_t bytes = 0, uint32_t bank_address = 0) {
    core_.write32(regs::kControl, regs::control::kEnableInterrupt);
    core_.write64(regs::kHostAddress, host);
    core_.write32(regs::kBytes, bytes);
    core_.write32(regs::kBankAddress, bank_address);
    const Picoseconds start = now();
    core_.write32(regs::kCommand, uint32_t(what));
    while (core_.read32(regs::kBusy) != 0 && !line_.read()) {
      sc_core::wait(line_.posedge_event());
    }
    took_ = now() - start;
    core_.write32(regs::kInterrupt, regs::interrupt::kCommandDone);
    return Error{core_.read32(regs::kError)};
  }

  Error load(const KernelFile& kernel) {
    std::ranges::copy(kernel, &memory_.bytes()[kBuffers]);
    return command(Command::load, kBuffers, kernel.size());
  }

  void set_table(const std::vector<uint64_t>& addresses) {
    std::memcpy(&memory_.bytes()[kTable], addresses.data(), addresses.size() * sizeof(uint64_t));
  }

  test::RecordingProbe probe_;
  test::Driver core_{"core"};
  memory::Memory memory_{"memory", {.size = 16 << 20, .bandwidth = 1e12}};
  Controller controller_{"pim", {.banks = 130}, probe_, 3};
  sc_core::sc_signal<bool> line_;
  Picoseconds took_ = 0;
};

TEST_F(ControllerTest, TransfersReachOnlyTheBanksInTheTable) {
  test::simulate([&] {
    constexpr uint32_t kBytes = 100'000;
    constexpr uint32_t kAcrossPages = 0x3FF8;
    const std::span data = memory_.bytes().subspan(kBuffers, 6 * kBytes);
    std::iota(data.begin(), data.begin() + 2 * kBytes, 1);
    const auto buffer = [&](int index) {
      return std::vector(data.begin() + index * kBytes, data.begin() + (index + 1) * kBytes);
    };
    select(7, 3);
    set_table({kBuffers, 0, kBuffers + kBytes});
    ASSERT_EQ(command(Command::scatter, kTable, kBytes, kAcrossPages), Error::none);
    set_table({kBuffers + 3 * kBytes, kBuffers + 4 * kBytes, kBuffers + 5 * kBytes});
    ASSERT_EQ(command(Command::gather, kTable, kBytes, kAcrossPages), Error::none);
    EXPECT_TRUE(buffer(3) == buffer(0) && buffer(4) == buffer(2) && buffer(5) == buffer(1));

    ASSERT_EQ(command(Command::reset), Error::none);
    ASSERT_EQ(command(Command::gather, kTable, kBytes, kAcrossPages), Error::none);
    EXPECT_TRUE(buffer(3) == buffer(2));
  });
}

TEST_F(ControllerTest, TransfersRunAtThePublishedBandwidths) {
  test::simulate([&] {
    constexpr uint32_t kBytes = 256 << 10;
    set_table(std::vector(128, kBuffers));
    const auto rate = [&](Command what, uint32_t banks, Picoseconds latency) {
      select(0, banks);
      EXPECT_EQ(command(what, what == Command::broadcast ? kBuffers : kTable, kBytes), Error::none);
      return banks * kBytes / to_seconds(took_ - latency) / 1e9;
    };
    const HostLink link;
    EXPECT_NEAR(rate(Command::scatter, 1, link.write_latency), 0.33, 0.005);
    EXPECT_NEAR(rate(Command::gather, 1, link.read_latency), 0.12, 0.005);
    EXPECT_NEAR(rate(Command::scatter, 64, link.write_latency), 6.68, 0.05);
    EXPECT_NEAR(rate(Command::gather, 64, link.read_latency), 4.74, 0.05);
    EXPECT_NEAR(rate(Command::broadcast, 64, link.write_latency), 16.88, 0.05);
    EXPECT_NEAR(rate(Command::scatter, 128, link.write_latency), 6.68, 0.05);
  });
}

TEST_F(ControllerTest, ALaunchRunsInTheBackgroundAndEndsWithAnInterrupt) {
  const KernelFile kernel = build_kernel_text(
      R"(int main(void) { for (volatile int i = 0; i < 10000; ++i) {} printf("done"); halt(); })");
  test::simulate([&] {
    select(2, 2);
    ASSERT_EQ(load(kernel), Error::none);
    const Picoseconds start = now();
    ASSERT_EQ(command(Command::launch), Error::none);
    EXPECT_EQ(core_.read32(regs::kRunning), 2);
    EXPECT_EQ(core_.read32(regs::kFaulted), regs::kNoBank);
    EXPECT_EQ(core_.read32(regs::kCycles), 0);
    EXPECT_EQ(command(Command::broadcast, kBuffers, 8), Error::bank_running);
    select(0, 2);
    EXPECT_EQ(command(Command::broadcast, kBuffers, 8), Error::none);

    await_interrupt();
    select(2, 2);
    EXPECT_NEAR(to_seconds(now() - start), 100e-6 + core_.read32(regs::kCycles) / 350e6, 1e-6);
    EXPECT_EQ(core_.read32(regs::kRunning), 0);
    EXPECT_EQ(core_.read32(regs::kFaulted), 2);
    EXPECT_EQ(core_.read32(regs::kFault), uint32_t(regs::Fault::halt));
    EXPECT_THAT(probe_.warning_text(),
                testing::HasSubstr("bank 2, tasklet 0, in main: the kernel halted"));

    EXPECT_EQ(core_.read32(regs::kLogBytes), 4);
    ASSERT_EQ(command(Command::read_log, kTable, 100), Error::none);
    EXPECT_STREQ(reinterpret_cast<char*>(&memory_.bytes()[kTable]), "done");
    EXPECT_EQ(controller_.take_unread_log(), "bank 3: done\n");
  });
}

TEST_F(ControllerTest, BadCommandsAreRefusedWithTheirCause) {
  test::simulate([&] {
    select(129, 2);
    EXPECT_EQ(command(Command::reset), Error::bad_selection);
    select(0, 1);
    EXPECT_EQ(command(Command{99}), Error::bad_command);
    EXPECT_EQ(command(Command::launch), Error::no_kernel);
    EXPECT_EQ(load(KernelFile(64, 1)), Error::bad_kernel);
    EXPECT_EQ(command(Command::broadcast, kBuffers, 16, PIM_MRAM_BYTES - 8), Error::bad_range);
    EXPECT_EQ(command(Command::broadcast, kBuffers, 8, 4), Error::bad_range);
    EXPECT_EQ(command(Command::broadcast, kBuffers, 8, PIM_WRAM_BASE + 4), Error::none);
    EXPECT_EQ(command(Command::broadcast, 1 << 30, 8), Error::bus);
    EXPECT_EQ(probe_.warnings.size(), 7);
    EXPECT_THAT(probe_.warning_text(),
                testing::HasSubstr("2 banks from bank 129 are selected, and there are 130"));
  });
}

}  // namespace
}  // namespace edgevp::pim

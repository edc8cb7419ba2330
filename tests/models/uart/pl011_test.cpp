#include "models/uart/pl011.h"

#include <gtest/gtest.h>

#include "sw/abi/pl011.h"
#include "tests/support/bench.h"

namespace edgevp::uart {
namespace {

namespace reg = abi::pl011;

struct Pl011Test : testing::Test {
  Pl011Test() {
    driver.master.socket.bind(port.socket);
    port.interrupt.port.bind(line);
  }

  std::string drain() {
    std::string text;
    while ((driver.read32(reg::kFlags) & reg::kFlagReceiveEmpty) == 0) {
      text += static_cast<char>(driver.read32(reg::kData));
    }
    return text;
  }

  std::string sent;
  std::string input = "abcdefghijklmnopqrs";
  std::size_t taken = 0;
  test::RecordingProbe probe;
  test::Driver driver{"driver"};
  Pl011 port{"uart",
             {.output = [this](char character) { sent += character; },
              .input = [this] { return taken < input.size() ? input[taken++] : kEndOfInput; }},
             probe};
  sc_core::sc_signal<bool> line;
};

}  // namespace

TEST_F(Pl011Test, SendingNeverAsksForInput) {
  test::simulate([&] {
    for (const char character : std::string("hello")) {
      EXPECT_EQ(driver.read32(reg::kFlags) & reg::kFlagTransmitFull, 0);
      driver.write32(reg::kData, character);
    }
    sc_core::wait(to_sc_time(kSecond));
  });
  EXPECT_EQ(sent, "hello");
  EXPECT_EQ(taken, 0);
}

TEST_F(Pl011Test, InputComesAtTheBaudRateAndWaitsForRoom) {
  test::simulate([&] {
    driver.write32(reg::kIntegerDivisor, 15);  // 100,000 baud: 100 us a character
    driver.write32(reg::kLineControl, reg::kLineFifos);
    driver.write32(reg::kInterruptMask, reg::kInterruptReceive);
    sc_core::wait(line.posedge_event());
    EXPECT_EQ(taken, 8);
    EXPECT_NEAR(to_seconds(now()), 1e-3 + 7 * 100e-6, 1e-6);

    sc_core::wait(to_sc_time(kSecond));
    EXPECT_NE(driver.read32(reg::kFlags) & reg::kFlagReceiveFull, 0);
    EXPECT_EQ(drain(), "abcdefghijklmnop");
    EXPECT_FALSE(line.read());

    driver.write32(reg::kInterruptMask, reg::kInterruptReceiveTimeout);
    sc_core::wait(line.posedge_event());
    EXPECT_EQ(drain(), "qrs");
  });
}

TEST_F(Pl011Test, AtABaudRateEachCharacterTakesItsFrame) {
  test::simulate([&] {
    driver.write32(reg::kIntegerDivisor, 15);  // 10 us a bit
    driver.write32(reg::kLineControl, reg::kLineFifos | reg::kLineEightBits | reg::kLineParity);
    driver.write32(reg::kInterruptMask, reg::kInterruptTransmit);
    for (unsigned count = 0; count <= reg::kFifoDepth; ++count) {
      EXPECT_EQ(driver.read32(reg::kFlags) & reg::kFlagTransmitFull, 0);
      driver.write32(reg::kData, 'x');
    }
    EXPECT_EQ(driver.read32(reg::kFlags),
              reg::kFlagTransmitFull | reg::kFlagBusy | reg::kFlagReceiveEmpty);
    EXPECT_EQ(probe.warning_text(), "");
    driver.write32(reg::kData, 'x');
    EXPECT_EQ(probe.warnings.size(), 1);

    sc_core::wait(line.posedge_event());  // when the FIFO is half empty
    EXPECT_NEAR(to_seconds(now()), 8 * 110e-6, 1e-6);
    sc_core::wait(to_sc_time(8 * 110 * kMicrosecond + kMicrosecond));
    EXPECT_EQ(driver.read32(reg::kFlags),
              reg::kFlagTransmitEmpty | reg::kFlagBusy | reg::kFlagReceiveEmpty);
    sc_core::wait(to_sc_time(110 * kMicrosecond));
    EXPECT_EQ(driver.read32(reg::kFlags) & reg::kFlagBusy, 0);
  });
}

TEST_F(Pl011Test, LoopbackKeepsCharactersInside) {
  test::simulate([&] {
    driver.write32(reg::kControl, reg::kControlEnable | reg::kControlLoopback);
    driver.write32(reg::kData, 'x');
    EXPECT_EQ(drain(), "x");
  });
  EXPECT_EQ(sent, "");
}

}  // namespace edgevp::uart

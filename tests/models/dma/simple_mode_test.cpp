#include <gmock/gmock.h>

#include "tests/models/dma/rig.h"

namespace edgevp::dma {
namespace {

using namespace abi::dma;
using testing::HasSubstr;

constexpr std::uint32_t kDone = status::kIdle | interrupt::kComplete;

TEST(DmaSimple, ResetValuesAreXilinxs) {
  Rig rig({.mode = Mode::simple});
  test::simulate([&] {
    EXPECT_EQ(rig.read(0x00), 0x00010002U);
    EXPECT_EQ(rig.read(0x30), 0x00010002U);
    EXPECT_EQ(rig.read(0x04), 0x00000001U);
    EXPECT_EQ(rig.read(0x2C), 3U);
    rig.write(0x00, 1);
    EXPECT_EQ(rig.read(0x00), 0x00010003U) << "a threshold of zero is ignored";
    EXPECT_EQ(rig.read(0x04), 0U) << "not idle before the first transfer";
  });
}

TEST(DmaSimple, SendsAWordInEveryCycle) {
  Rig rig;
  test::simulate([&] {
    rig.start(kMm2s, 0xFF0, 1409);
    EXPECT_EQ(rig.status(kMm2s), 0U);
    rig.settle();
    EXPECT_EQ(rig.status(kMm2s), kDone);
    EXPECT_TRUE(rig.mm2s_interrupt.read());
    rig.write(kMm2s + kStatus, interrupt::kComplete);
    EXPECT_FALSE(rig.mm2s_interrupt.read());
  });
  const auto& packet = rig.probe.packets.at(0);
  EXPECT_EQ(packet.bytes, rig.stored(0xFF0, 1409));
  EXPECT_TRUE(packet.last);
  EXPECT_EQ(packet.source, "dma");
  EXPECT_EQ(packet.sink, "rig");
  EXPECT_EQ(packet.end - packet.start, 353 * 10 * kNanosecond);
  EXPECT_EQ(rig.probe.transactions.at(0).bytes, 16U) << "no burst crosses 4 KiB";
  EXPECT_EQ(rig.probe.transactions.at(1).bytes, 64U);
  EXPECT_EQ(rig.probe.warning_text(), "");
}

TEST(DmaSimple, ReportsBackPressure) {
  Rig rig;
  rig.beat_time = 30 * kNanosecond;
  test::simulate([&] {
    rig.start(kMm2s, 0, 400);
    rig.settle();
  });
  EXPECT_EQ(rig.probe.packets.at(0).waited, 100 * 20 * kNanosecond);
}

TEST(DmaSimple, ReceivesUpToTlast) {
  Rig rig;
  const Bytes packet(203, 0xEE);
  test::simulate([&] {
    sc_core::sc_spawn([&] { rig.source.send({packet, true}); });
    rig.settle();
    rig.start(kS2mm, 0x100, 1024);
    rig.settle();
    EXPECT_EQ(rig.status(kS2mm), kDone);
    EXPECT_EQ(rig.read(kS2mm + kLength), 203U);
  });
  EXPECT_TRUE(rig.s2mm_interrupt.read());
  EXPECT_EQ(rig.stored(0x100, 203), packet);
  EXPECT_EQ(rig.stored(0x100 + 203, 1), Bytes{203});
}

TEST(DmaSimple, APacketLongerThanTheBufferHaltsUntilReset) {
  Rig rig;
  const Bytes packet(80, 0xEE);
  test::simulate([&] {
    rig.start(kS2mm, 0, 64);
    sc_core::sc_spawn([&] { EXPECT_FALSE(rig.source.send({packet, true})); });
    rig.settle();
    const std::uint32_t failed = status::kHalted | status::kInternalError | interrupt::kError;
    EXPECT_EQ(rig.status(kS2mm), failed);
    rig.write(kS2mm + kControl, control::kRun);
    EXPECT_EQ(rig.status(kS2mm), failed);
    rig.write(kMm2s + kControl, control::kReset);
    EXPECT_EQ(rig.status(kS2mm), status::kHalted);
  });
  EXPECT_EQ(rig.stored(63, 2), (Bytes{0xEE, 64}));
  EXPECT_THAT(rig.probe.warning_text(), HasSubstr("longer than LENGTH"));
}

TEST(DmaSimple, AStreamWithNoTlastNeverCompletes) {
  Rig rig;
  test::simulate([&] {
    rig.start(kS2mm, 0, 64);
    rig.source.send({Bytes(16), false});
    rig.settle(2 * kMillisecond);
    EXPECT_EQ(rig.status(kS2mm), 0U);
  });
  EXPECT_THAT(rig.probe.warning_text(), HasSubstr("stopped inside a packet, with no TLAST"));
  EXPECT_EQ(rig.probe.warnings.at(0).pc, 0x1234U);
}

TEST(DmaSimple, AWideLengthLosesItsTopBits) {
  Rig rig;
  test::simulate([&] {
    rig.start(kMm2s, 0, 16384);
    rig.settle();
    EXPECT_EQ(rig.status(kMm2s), 0U);
    rig.start(kMm2s, 0, 16384 + 8);
    rig.settle();
  });
  EXPECT_EQ(rig.probe.packets.at(0).bytes.size(), 8U);
  EXPECT_THAT(rig.probe.warning_text(), HasSubstr("16384 is too wide for the 14-bit"));
}

TEST(DmaSimple, AMisalignedBufferLosesItsLowBits) {
  Rig rig;
  test::simulate([&] {
    rig.start(kMm2s, 0x22, 4);
    rig.settle();
  });
  EXPECT_EQ(rig.probe.packets.at(0).bytes, rig.stored(0x20, 4));
  EXPECT_THAT(rig.probe.warning_text(), HasSubstr("0x22 is misaligned"));
}

TEST(DmaSimple, WiderOptionsTakeLongAndMisalignedBuffers) {
  Rig rig({.length_bits = 15, .alignment = 1});
  test::simulate([&] {
    rig.start(kMm2s, 0x23, 20000);
    rig.settle();
  });
  EXPECT_EQ(rig.probe.packets.at(0).bytes, rig.stored(0x23, 20000));
  EXPECT_EQ(rig.probe.warning_text(), "");
}

TEST(DmaSimple, AnUnmappedBufferIsADecodeError) {
  Rig rig;
  test::simulate([&] {
    rig.start(kMm2s, Rig::kMemoryBytes - 64, 128);
    rig.settle();
    const std::uint32_t failed = status::kHalted | status::kDecodeError | interrupt::kError;
    EXPECT_EQ(rig.status(kMm2s), failed);
    rig.write(kControl, control::kReset);
    rig.settle();
    rig.start(kS2mm, Rig::kMemoryBytes, 128);
    rig.source.send({Bytes(8), true});
    rig.settle();
    EXPECT_EQ(rig.status(kS2mm), failed);
  });
  EXPECT_THAT(rig.probe.warning_text(), HasSubstr("MM2S: cannot reach the buffer at 0x10000"));
}

TEST(DmaSimple, AnErrorHaltsTheOtherChannelToo) {
  Rig rig;
  test::simulate([&] {
    rig.sink_is_stuck = true;
    rig.start(kMm2s, 0, 128);
    rig.start(kS2mm, Rig::kMemoryBytes, 128);
    rig.source.send({Bytes(8), true});
    rig.settle();
    EXPECT_EQ(rig.status(kMm2s), status::kHalted);
    rig.write(kMm2s + kControl, control::kRun);
    EXPECT_EQ(rig.status(kMm2s), status::kHalted);

    rig.sink_is_stuck = false;
    rig.write(kControl, control::kReset);
    rig.settle();
    rig.start(kMm2s, 0, 128);
    rig.settle();
    EXPECT_EQ(rig.status(kMm2s), status::kIdle | interrupt::kComplete);
  });
  EXPECT_THAT(rig.probe.warning_text(), HasSubstr("both stay halted until a reset"));
}

TEST(DmaSimple, LengthStartsNothingWhileHalted) {
  Rig rig;
  test::simulate([&] {
    rig.write(kMm2s + kLength, 64);
    rig.write(kMm2s + kControl, control::kRun);
    rig.settle();
  });
  EXPECT_TRUE(rig.probe.transactions.empty());
  EXPECT_THAT(rig.probe.warning_text(), HasSubstr("the channel is halted"));
}

TEST(DmaSimple, HaltingFinishesTheTransferInHand) {
  Rig rig;
  test::simulate([&] {
    rig.start(kMm2s, 0, 4000);
    rig.start(kS2mm, 0, 4000);
    rig.write(kMm2s + kControl, 0);
    rig.write(kS2mm + kControl, 0);
    EXPECT_EQ(rig.status(kMm2s), 0U);
    EXPECT_EQ(rig.status(kS2mm), status::kHalted) << "nothing had arrived";
    rig.settle();
    EXPECT_EQ(rig.status(kMm2s), status::kHalted | interrupt::kComplete);
  });
  EXPECT_EQ(rig.probe.packets.at(0).bytes.size(), 4000U);
}

TEST(DmaSimple, ResetFreesAStuckStreamAndResetsThePeripheral) {
  Rig rig({.latency = 10 * kNanosecond});
  rig.sink_is_stuck = true;
  test::simulate([&] {
    rig.start(kMm2s, 0, 400);
    rig.settle(2 * kMillisecond);
    EXPECT_THAT(rig.probe.warning_text(), HasSubstr("the peripheral takes no data"));
    rig.write(kS2mm + kControl, control::kReset);
    EXPECT_TRUE(rig.peripheral_reset.read());
    rig.write(kMm2s + kAddress, 4);
    EXPECT_THAT(rig.probe.warning_text(), HasSubstr("MM2S_SA is lost"));
    while ((rig.read(kMm2s + kControl) & control::kReset) != 0) {
    }
    EXPECT_EQ(rig.status(kMm2s), status::kHalted);
    rig.sink_is_stuck = false;
    rig.start(kMm2s, 8, 40);
    rig.settle();
  });
  EXPECT_EQ(rig.probe.packets.at(0).bytes, rig.stored(8, 40));
}

}  // namespace
}  // namespace edgevp::dma

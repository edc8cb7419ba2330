#include <gmock/gmock.h>

#include "tests/models/dma/rig.h"

namespace edgevp::dma {
namespace {

using namespace abi::dma;
using testing::HasSubstr;

constexpr std::uint32_t kWholeFrame = descriptor::kStartOfFrame | descriptor::kEndOfFrame;

/// A ring of descriptors in the rig's memory. Buffer i is at 0x100 * i.
class DmaScatterGather : public testing::Test {
 protected:
  explicit DmaScatterGather(Addressing addressing = Addressing::both)
      : rig({.mode = Mode::scatter_gather, .addressing = addressing}) {}

  static std::uint32_t address_of(std::size_t index) { return 0x8000 + index * sizeof(Descriptor); }

  Descriptor& at(std::size_t index) {
    return *reinterpret_cast<Descriptor*>(&rig.memory.bytes()[address_of(index)]);
  }

  void make_ring(const std::vector<std::uint32_t>& controls) {
    for (std::size_t index = 0; index < controls.size(); ++index) {
      at(index) = {.next = address_of((index + 1) % controls.size()),
                   .buffer = 0x100 * index,
                   .control = controls[index]};
    }
  }

  void start(std::uint32_t channel, std::size_t tail, std::uint32_t control = 0) {
    rig.write(channel + kCurrentDescriptor, address_of(0));
    rig.write(channel + kControl, control::kRun | interrupt::kAll | control);
    rig.write(channel + kTailDescriptor, address_of(tail));
  }

  Rig rig;
};

TEST_F(DmaScatterGather, GathersAPacketAndResumesAfterTheTail) {
  make_ring({descriptor::kStartOfFrame | 8, descriptor::kEndOfFrame | 4, kWholeFrame | 100});
  test::simulate([&] {
    EXPECT_EQ(rig.read(kStatus), 0x00010009U);
    start(kMm2s, 1);
    rig.settle();
    EXPECT_EQ(rig.status(kMm2s), status::kIdle | interrupt::kComplete);
    EXPECT_EQ(rig.read(kCurrentDescriptor), address_of(1));
    EXPECT_EQ(at(0).status, descriptor::kComplete | 8);
    EXPECT_EQ(at(2).status, 0U);
    rig.write(kTailDescriptor, address_of(2));
    rig.settle();
  });
  ASSERT_EQ(rig.probe.packets.size(), 2U);
  EXPECT_EQ(rig.probe.packets[0].bytes, (Bytes{0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3}));
  EXPECT_EQ(rig.probe.packets[1].bytes, rig.stored(0x200, 100));
  EXPECT_EQ(rig.probe.warning_text(), "");
}

TEST_F(DmaScatterGather, ScattersPacketsAndMarksTheirEnds) {
  make_ring({64, 64, 64, 64});
  test::simulate([&] {
    start(kS2mm, 3);
    rig.source.send({Bytes(70, 0xAA), true});
    rig.source.send({Bytes(64, 0xBB), true});
    rig.settle();
    EXPECT_EQ(rig.status(kS2mm), interrupt::kComplete) << "a descriptor is left";
    rig.write(kS2mm + kControl, 0);
    EXPECT_EQ(rig.status(kS2mm), status::kHalted | interrupt::kComplete);
  });
  EXPECT_EQ(at(0).status, descriptor::kComplete | descriptor::kStartOfFrame | 64);
  EXPECT_EQ(at(1).status, descriptor::kComplete | descriptor::kEndOfFrame | 6);
  EXPECT_EQ(at(2).status, descriptor::kComplete | kWholeFrame | 64);
  EXPECT_EQ(at(3).status, 0U);
  EXPECT_EQ(rig.stored(0x105, 2), (Bytes{0xAA, 6}));
  EXPECT_EQ(rig.stored(0x200, 64), Bytes(64, 0xBB));
}

TEST_F(DmaScatterGather, CoalescesInterruptsByCountAndByDelay) {
  make_ring(std::vector<std::uint32_t>(4, kWholeFrame | 16));
  test::simulate([&] {
    start(kMm2s, 1, 3U << kThresholdShift | 200U << kDelayShift);
    rig.settle(100 * kMicrosecond);
    EXPECT_EQ(rig.status(kMm2s), status::kIdle);
    EXPECT_EQ(rig.read(kStatus) >> kThresholdShift & 0xFF, 1U);
    rig.write(kTailDescriptor, address_of(3));
    rig.settle(245 * kMicrosecond);
    EXPECT_EQ(rig.status(kMm2s), status::kIdle | interrupt::kComplete);
    rig.settle(10 * kMicrosecond);
    EXPECT_EQ(rig.status(kMm2s), status::kIdle | interrupt::kComplete | interrupt::kDelay);
  });
}

TEST_F(DmaScatterGather, AReusedDescriptorIsAnError) {
  make_ring({kWholeFrame | 4, kWholeFrame | 4});
  test::simulate([&] {
    start(kMm2s, 9);
    rig.settle();
    EXPECT_EQ(rig.status(kMm2s) & ~interrupt::kComplete,
              status::kHalted | status::kSgInternalError | interrupt::kError);
    EXPECT_EQ(rig.read(kCurrentDescriptor), address_of(0));
  });
  EXPECT_EQ(rig.probe.packets.size(), 2U);
  EXPECT_THAT(rig.probe.warning_text(), HasSubstr("0x8000 is already marked complete"));
}

TEST_F(DmaScatterGather, CyclicModeGoesRoundUntilHalted) {
  make_ring({kWholeFrame | 4, kWholeFrame | 4});
  test::simulate([&] {
    rig.write(kCurrentDescriptor, address_of(0));
    rig.write(kControl, control::kRun | control::kCyclic);
    rig.write(kTailDescriptor, 0x50);
    rig.settle();
    rig.write(kControl, control::kCyclic);
    rig.settle();
    EXPECT_EQ(rig.status(kMm2s), status::kHalted | interrupt::kComplete);
  });
  EXPECT_GT(rig.probe.packets.size(), 100U);
  EXPECT_EQ(rig.probe.warning_text(), "");
}

TEST_F(DmaScatterGather, AThresholdOfZeroBecomesOne) {
  test::simulate([&] {
    rig.write(kControl, 5U << kThresholdShift);
    rig.write(kControl, 0);
    EXPECT_EQ(rig.read(kControl) >> kThresholdShift, 1U);
    EXPECT_EQ(rig.read(kStatus) >> kThresholdShift, 1U);
  });
}

TEST_F(DmaScatterGather, TakesTheHalvesOfTheTailInEitherOrder) {
  make_ring(std::vector<std::uint32_t>(3, kWholeFrame | 4));
  test::simulate([&] {
    start(kMm2s, 0);
    rig.settle();
    rig.write(kTailDescriptor + kUpperHalf, 0);
    rig.settle();
    EXPECT_EQ(rig.probe.packets.size(), 1U);
    rig.write(kTailDescriptor, address_of(1));
    rig.settle();
  });
  EXPECT_EQ(rig.probe.packets.size(), 2U);
  EXPECT_EQ(rig.probe.warning_text(), "");
}

TEST_F(DmaScatterGather, AChainAbove4GiBWaitsForTheWholeTail) {
  test::simulate([&] {
    rig.write(kCurrentDescriptor + kUpperHalf, 1);
    start(kMm2s, 0);
    rig.settle();
    EXPECT_EQ(rig.probe.warning_text(), "");
    rig.write(kTailDescriptor + kUpperHalf, 1);
    rig.settle();
  });
  EXPECT_THAT(rig.probe.warning_text(), HasSubstr("descriptor at 0x100008000"));
}

struct DmaOf32Bits : DmaScatterGather {
  DmaOf32Bits() : DmaScatterGather(Addressing::bits32) {}
};

TEST_F(DmaOf32Bits, HasNoUpperHalves) {
  make_ring({kWholeFrame | 4});
  at(0).buffer += 1ULL << 32;
  test::simulate([&] {
    rig.write(kCurrentDescriptor + kUpperHalf, 1);
    EXPECT_EQ(rig.read(kCurrentDescriptor + kUpperHalf), 0U);
    start(kMm2s, 0);
    rig.settle();
  });
  EXPECT_EQ(rig.probe.packets.at(0).bytes, rig.stored(0, 4));
}

struct DmaOf64Bits : DmaScatterGather {
  DmaOf64Bits() : DmaScatterGather(Addressing::bits64) {}
};

TEST_F(DmaOf64Bits, StartsOnTheUpperHalfOfTheTail) {
  make_ring({kWholeFrame | 4});
  test::simulate([&] {
    start(kMm2s, 0);
    rig.settle(2 * kMillisecond);
    EXPECT_TRUE(rig.probe.packets.empty());
    rig.write(kTailDescriptor + kUpperHalf, 0);
    rig.settle();
  });
  EXPECT_EQ(rig.probe.packets.size(), 1U);
  EXPECT_THAT(rig.probe.warning_text(), HasSubstr("upper half, which must come last"));
}

TEST_F(DmaScatterGather, AKeyholeRepeatsOneAddress) {
  make_ring({kWholeFrame | 8});
  test::simulate([&] {
    start(kMm2s, 0, control::kKeyhole);
    rig.settle();
  });
  EXPECT_EQ(rig.probe.packets.at(0).bytes, (Bytes{0, 1, 2, 3, 0, 1, 2, 3}));
}

TEST_F(DmaScatterGather, ErrorsShowInTheStatusAndTheDescriptor) {
  const auto error_after_start = [&] {
    start(kMm2s, 1);
    rig.settle();
    const std::uint32_t errors = rig.status(kMm2s) & status::kErrors;
    rig.write(kControl, control::kReset);
    return errors;
  };
  test::simulate([&] {
    make_ring({kWholeFrame, kWholeFrame | 4});
    EXPECT_EQ(error_after_start(), status::kInternalError);
    EXPECT_EQ(at(0).status, descriptor::kComplete | descriptor::kInternalError);
    make_ring({kWholeFrame | 4, kWholeFrame | 4});
    at(1).buffer = Rig::kMemoryBytes;
    EXPECT_EQ(error_after_start(), status::kDecodeError);
    EXPECT_EQ(at(1).status, descriptor::kComplete | descriptor::kDecodeError);
    make_ring({kWholeFrame | 4, kWholeFrame | 4});
    at(0).next = Rig::kMemoryBytes;
    EXPECT_EQ(error_after_start(), status::kSgDecodeError);
  });
}

TEST_F(DmaScatterGather, WarnsOfATailWithoutEndOfFrameAndOfTheOtherMode) {
  make_ring({descriptor::kStartOfFrame | 8});
  test::simulate([&] {
    start(kMm2s, 0);
    rig.start(kS2mm, 0, 4);
    rig.settle(2 * kMillisecond);
  });
  EXPECT_THAT(rig.probe.warning_text(), HasSubstr("the stream has no TLAST"));
  EXPECT_THAT(rig.probe.warning_text(), HasSubstr("built for the other mode"));
}

}  // namespace
}  // namespace edgevp::dma

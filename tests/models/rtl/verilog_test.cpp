// The adapters on real Verilog. Addresses follow the AXI specification, and floating-point results
// the host's arithmetic.

#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <numeric>
#include <random>

#include "Vblocks_design.h"
#include "models/bus/interconnect.h"
#include "models/common/error.h"
#include "models/memory/memory.h"
#include "models/rtl/interrupt_adapter.h"
#include "models/rtl/lite_adapter.h"
#include "models/rtl/master_adapter.h"
#include "models/rtl/stream_adapters.h"
#include "tests/support/bench.h"

namespace edgevp::rtl {
namespace {

using testing::HasSubstr;
using Packet = std::vector<std::uint8_t>;

struct Blocks : sc_core::sc_module {
  explicit Blocks(const sc_core::sc_module_name& name, Stalls stalls = {})
      : sc_module(name), clock("clock", design, top.clk, top.rst, {.stalls = stalls}, probe) {
    Pin(top.keep).write_ones(128);
  }

  test::RecordingProbe probe;
  VerilatedDesign<Vblocks> design;
  Vblocks& top = design.top;
  Clock clock;
};

struct StreamBlocks : Blocks {
  StreamBlocks(const sc_core::sc_module_name& name, const std::string& bits, Stalls stalls = {})
      : Blocks(name, stalls),
        to_pins(clock, ("s_" + bits).c_str()),
        from_pins(clock, ("m_" + bits).c_str(), output) {
    output.bind(sink);
  }

  bool collect(const Beats& beats) {
    EXPECT_TRUE(beats.last || beats.data.size() % kBeatBytes == 0);
    received.back().insert(received.back().end(), beats.data.begin(), beats.data.end());
    received.resize(received.size() + (beats.last ? 1 : 0));
    wait(to_sc_time(beats.count() * 10 * kNanosecond));
    return true;
  }

  StreamOutput output{"output", 100e6, probe};
  StreamInput sink{"sink", std::bind_front(&StreamBlocks::collect, this)};
  StreamToPins to_pins;
  PinsToStream from_pins;
  std::vector<Packet> received{1};
};

struct MasterBlocks : Blocks {
  MasterBlocks(const sc_core::sc_module_name& name, Stalls stalls) : Blocks(name, stalls) {
    bus.map({"ram", 0, ram.bytes().size()}, ram.socket);
    bus.add_initiator(port.master.socket);
    interrupt.port(line);
  }

  void copy() {
    for (const int level : {1, 0}) {
      top.start = level;
      clock.wake();
      wait(to_sc_time(30 * kNanosecond));
    }
    EXPECT_FALSE(line.read());
    wait(line.posedge_event());
  }

  bus::Interconnect bus{"bus", {}, probe};
  memory::Memory ram{"ram", {.size = 0x2000}};
  PinsToBus port{clock, "m_axi"};
  PinToInterrupt interrupt{clock, "interrupt"};
  sc_core::sc_signal<bool> line{"line"};
};

enum BurstKind { kFixed, kIncrement, kWrap };

/// The byte addresses of a burst, step by step as the specification's pseudocode finds them.
std::vector<unsigned> burst_addresses(unsigned address, unsigned beats, unsigned size, int kind) {
  const unsigned lower = address / (beats * size) * (beats * size);
  std::vector<unsigned> all;
  for (unsigned beat = 0; beat < beats; ++beat) {
    const unsigned end = address / size * size + size;
    for (unsigned at = address; at < end; ++at) {
      all.push_back(at);
    }
    if (kind != kFixed) {
      address = kind == kWrap && end == lower + beats * size ? lower : end;
    }
  }
  return all;
}

float flushed(float value) {
  return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0F, value) : value;
}

std::uint32_t core_bits(float value) {
  return std::isnan(value) ? 0x7FC0'0000 : std::bit_cast<std::uint32_t>(flushed(value));
}

struct VerilogStream : testing::TestWithParam<const char*> {};
struct VerilogEnding : testing::TestWithParam<std::pair<int, const char*>> {};

}  // namespace

TEST_P(VerilogStream, PassesPacketsOfAnyLengthInAnyPieces) {
  StreamBlocks blocks("blocks", GetParam(), {30, 1});
  std::minstd_rand random(1);
  std::vector<Packet> sent;
  test::simulate([&] {
    for (std::size_t size = 1; size < 300; size += 1 + size / 8) {
      Packet& packet = sent.emplace_back(size);
      std::ranges::generate(packet, std::ref(random));
      for (std::span left(packet); !left.empty();) {
        const std::size_t count = 1 + random() % left.size();
        EXPECT_TRUE(blocks.to_pins.receive({left.first(count), count == left.size()}));
        left = left.subspan(count);
      }
    }
    sc_core::wait(to_sc_time(10 * kMicrosecond));
  });
  sent.emplace_back();
  EXPECT_EQ(blocks.received, sent);
  EXPECT_EQ(blocks.probe.warning_text(), "");
}

INSTANTIATE_TEST_SUITE_P(Bits, VerilogStream, testing::Values("8", "24", "64", "1024"));

TEST(Verilog, AWideStreamTakesAWordACycleAndLosesItsNullBytes) {
  StreamBlocks blocks("blocks", "64");
  Pin(blocks.top.keep).write(0b1000'0110);
  Packet packet(16);
  std::iota(packet.begin(), packet.end(), 0);
  test::simulate([&] {
    blocks.to_pins.receive({packet, true});
    EXPECT_EQ(now(), 4 * 10 * kNanosecond);
    sc_core::wait(to_sc_time(kMicrosecond));
  });
  EXPECT_THAT(blocks.received[0], testing::ElementsAre(1, 2, 7, 9, 10, 15));
}

TEST(Verilog, AResetsLevelIsGuessed) {
  const VerilatedDesign<Vblocks> design;
  std::vector<std::string> high;
  for (const Port& port : design.ports()) {
    if (port.resets_when_high) {
      high.emplace_back(port.name);
    }
  }
  EXPECT_THAT(high, testing::UnorderedElementsAre("rst", "ap_rst", "areset", "main_reset"));
}

TEST(Verilog, AWrongPortIsRefusedInTheDevicesName) {
  Blocks blocks("mine");
  Clock& clock = blocks.clock;
  Vblocks& top = blocks.top;
  const auto says = [](const char* text) {
    return testing::ThrowsMessage<InputError>(HasSubstr(text));
  };
  EXPECT_THAT([&] { StreamToPins(clock, "s_12"); }, says("mine: the port s_12_TDATA has 12 bits"));
  EXPECT_THAT([&] { StreamToPins(clock, "s_32"); },
              says("mine: the design has no port s_32_tdata"));
  EXPECT_THAT([&] { StreamToPins(clock, "m_8"); }, says("needs rtl::PinsToStream"));
  const StreamPins mixed{.tdata = top.s_64_TDATA, .tkeep = top.s_24_TKEEP};
  EXPECT_THAT([&] { StreamToPins(clock, mixed); }, says("s_24_TKEEP has 3 bits, and must have 8"));
  EXPECT_THAT([&] { LiteToPins(clock, "m_axi"); }, says("needs rtl::PinsToBus"));
  LitePins wide = clock.ports().lite("s_axi");
  wide.wdata = top.source;
  EXPECT_THAT([&] { LiteToPins(clock, wide, 16); }, says("source has 64 bits, and must have 32"));
}

TEST(Verilog, RegistersRepeatBeyondTheirAddressPins) {
  Blocks blocks("mine", {30, 1});
  LiteToPins port(blocks.clock, "s_axi");
  LiteAccess whole{.address = 0x8, .is_write = true, .data = 0x1122'3344, .strobes = 0xF};
  LiteAccess part{.address = 0x18, .is_write = true, .data = 0xAABB'CCDD, .strobes = 0x2};
  LiteAccess read{.address = 0xFF8};
  test::simulate([&] {
    for (LiteAccess* access : {&whole, &part, &read}) {
      EXPECT_TRUE(port.perform(*access));
    }
  });
  EXPECT_EQ(read.data, 0x1122'CC44);
  EXPECT_EQ(blocks.probe.warning_text(), "");
}

TEST_P(VerilogEnding, IsAFailureAtItsSimulatedTime) {
  Blocks blocks("mine");
  test::simulate([&] {
    sc_core::wait(to_sc_time(5 * kMicrosecond));
    blocks.top.trouble = GetParam().first;
    blocks.clock.wake();
    sc_core::wait(to_sc_time(kMicrosecond));
  });
  ASSERT_EQ(blocks.probe.failures.size(), 1);
  EXPECT_EQ(blocks.probe.failures[0].device, "mine");
  EXPECT_EQ(blocks.probe.failures[0].time, 5010 * kNanosecond);
  EXPECT_THAT(blocks.probe.failures[0].cause, testing::StartsWith("blocks.sv:"));
  EXPECT_THAT(blocks.probe.failures[0].cause, testing::EndsWith(GetParam().second));
}

INSTANTIATE_TEST_SUITE_P(Tasks, VerilogEnding,
                         testing::Values(std::pair{2, "$finish"},
                                         std::pair{3, "bad word at 5010000"},
                                         std::pair{4, "no way on"}, std::pair{5, "$stop"}));

TEST(Verilog, AMissingRomFileIsAFailure) {
  Blocks blocks("mine");
  blocks.top.trouble = 1;
  test::simulate([] {});
  ASSERT_EQ(blocks.probe.failures.size(), 1);
  EXPECT_THAT(blocks.probe.failures[0].cause, HasSubstr("cannot open ./no_such_rom.dat"));
}

TEST(Verilog, AMasterMovesEveryShapeOfBurstAndThenInterrupts) {
  MasterBlocks blocks("mine", {25, 1});
  Vblocks& top = blocks.top;
  std::minstd_rand random(1);
  const std::span ram = blocks.ram.bytes();
  std::ranges::generate(ram, std::ref(random));
  Packet expected(ram.begin(), ram.end());
  test::simulate([&] {
    for (int round = 0; round < 90; ++round) {
      top.kind = round % 3;
      top.size = random() % 4;
      top.strobes = round % 2 == 0 ? 0xFF : random();
      const unsigned size = 1U << top.size;
      const unsigned beats = top.kind == kIncrement ? 1 + random() % 256 : 2 << random() % 4;
      top.length = beats - 1;
      top.source = random() % 2048 & (top.kind == kWrap ? -size : ~0U);
      top.target = top.source + 0x1000;
      for (const unsigned at : burst_addresses(top.source, beats, size, top.kind)) {
        if ((top.strobes >> at % 8 & 1) != 0) {
          expected[at + 0x1000] = expected[at] = ram[at] = random();
        }
      }
      blocks.copy();
      ASSERT_TRUE(std::ranges::equal(ram, expected)) << "round " << round;
    }
  });
  EXPECT_EQ(blocks.probe.warning_text(), "");
  EXPECT_EQ(blocks.probe.transactions[0].origin.initiator, "mine");
}

TEST(Verilog, AMasterGetsTheBusesErrorAndAWarning) {
  MasterBlocks blocks("mine", {});
  Vblocks& top = blocks.top;
  std::tie(top.source, top.target, top.length, top.size, top.kind, top.strobes) =
      std::tuple(0xFF8, std::uint64_t{1} << 40, 1, 3, kIncrement, 0xFF);
  test::simulate([&] { blocks.copy(); });
  EXPECT_EQ(top.worst, 3);
  EXPECT_EQ(blocks.probe.warning_text(),
            "m_axi: the burst at 0xff8 crosses a 4 KiB boundary\n"
            "m_axi: the write at 0x10000000000 got DECERR\n");
}

TEST(Verilog, FloatingPointStandInsRoundAsTheHostDoes) {
  VerilatedDesign<Vblocks> design;
  Vblocks& top = design.top;
  const auto cycle = [&] {
    for (const int level : {0, 1}) {
      top.clk = level;
      design.evaluate();
    }
  };
  std::mt19937_64 random(1);
  const std::array<std::uint32_t, 8> edges{0,           0x8000'0000, 1,           0x3F80'0000,
                                           0x7F7F'FFFF, 0x7F80'0000, 0xFF80'0000, 0x7FC0'0001};
  for (unsigned round = 0; round < 4000; ++round) {
    const std::uint64_t any = random();
    const std::uint64_t close = (any & 0x81FF'FFFF'81FF'FFFF) | 0x4000'0000'4000'0000;
    top.source = round < 64 ? std::uint64_t{edges[round / 8]} << 32 | edges[round % 8]
                            : std::array{any, close, any >> round % 64}[round % 3];
    const float a = flushed(std::bit_cast<float>(static_cast<std::uint32_t>(top.source)));
    const float b = flushed(std::bit_cast<float>(static_cast<std::uint32_t>(top.source >> 32)));
    const unsigned question = random() % 7;
    const bool subtracts = random() % 2 == 0;
    top.code = question << 3 | (subtracts ? 1 : 0);
    for (const int start : {1, 0, 0}) {
      top.start = start;
      cycle();
      EXPECT_LE(top.sum_valid, 1 - start);
    }
    SCOPED_TRACE(top.source);
    ASSERT_EQ(top.sum_valid, 1);
    ASSERT_EQ(top.sum, core_bits(subtracts ? a - b : a + b));
    ASSERT_EQ(top.quotient, core_bits(a / b));
    ASSERT_EQ(top.converted, core_bits(static_cast<float>(static_cast<std::int64_t>(top.source))));
    ASSERT_EQ(top.narrowed, core_bits(static_cast<float>(std::bit_cast<double>(top.source))));
    const std::array answers{std::isunordered(a, b),   (a < b), a == b, a <= b, (a > b),
                             std::islessgreater(a, b), a >= b};
    ASSERT_EQ(top.comparison, answers[question]);
  }
}

}  // namespace edgevp::rtl

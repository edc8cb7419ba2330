// Paddle's im2sequence, in the gather unit and on the core. The named cases are those that
// Paddle-Lite's FPGA kernel gets wrong.

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <optional>

#include "sw/devices/fp16/driver/gather.h"
#include "tests/models/fp16/random_case.h"

namespace edgevp::fp16 {
namespace {

using abi::fp16::RealSize;
using abi::fp16::Windows;

struct Sequence {
  std::vector<Half> elements;
  std::vector<uint32_t> offsets;

  bool operator==(const Sequence&) const = default;
};

struct SequenceCase {
  Windows windows;
  std::vector<RealSize> real_sizes;
  abi::fp16::OutStride out_stride;
  uint32_t line_pitch = 0;
  uint32_t capacity = 16;
  uint64_t buffer_bytes = Config{}.buffer_bytes;

  /// The bit patterns 1, 2, 3, ... in NCHW order, stored as NHWC.
  std::vector<Half> images() const {
    const uint32_t length = windows.width * windows.channels;
    const uint32_t lines = windows.images * windows.height;
    std::vector<Half> chw(lines * length);
    std::iota(chw.begin(), chw.end(), 1);
    std::vector<Half> hwc(chw.size());
    drivers::fp16::chw_to_hwc(chw.data(), hwc.data(), windows.images,
                              windows.height * windows.width, windows.channels);
    const uint32_t pitch = std::max(line_pitch, length);
    std::vector<Half> padded(lines * pitch);
    for (uint32_t line = 0; line < lines; ++line) {
      std::copy_n(&hwc[line * length], length, &padded[line * pitch]);
    }
    return padded;
  }

  std::optional<Sequence> on_core() const {
    Sequence result{std::vector<Half>(capacity * windows.length(), 0xDEAD),
                    std::vector<uint32_t>(windows.images + 1)};
    const auto rows = drivers::fp16::Im2Sequence{windows, line_pitch, real_sizes, out_stride}.run(
        images().data(), result.elements, result.offsets.data());
    result.elements.resize(rows.value_or(0) * windows.length());
    return rows ? std::optional(result) : std::nullopt;
  }

  std::optional<Sequence> on_engine() const {
    using abi::fp16::Type;
    FlatPort port;
    const abi::fp16::Descriptor descriptor{
        .opcode = abi::fp16::Opcode::im2sequence,
        .m = capacity,
        .n = static_cast<uint32_t>(windows.length()),
        .a = {.address = port.add(images()),
              .pitch = line_pitch,
              .type = Type::fp16,
              .layout = abi::fp16::Layout::window_rows},
        .c = {.address = port.add(std::vector<Half>(capacity * windows.length(), 0xDEAD)),
              .type = Type::fp16},
        .windows = windows,
        .real_sizes = real_sizes.empty() ? 0 : port.add(real_sizes),
        .offsets = port.add(std::vector<uint32_t>(windows.images + 1)),
        .out_stride = out_stride};
    if (port.run({.buffer_bytes = buffer_bytes}, descriptor).error == abi::fp16::Error::windows) {
      return std::nullopt;
    }
    const auto offsets = port.read<uint32_t>(descriptor.offsets, windows.images + 1);
    return Sequence{port.read<Half>(descriptor.c.address, offsets.back() * descriptor.n), offsets};
  }
};

void expect_sequence(const SequenceCase& input, const std::optional<Sequence>& expected) {
  EXPECT_EQ(input.on_core(), expected);
  EXPECT_EQ(input.on_engine(), expected);
}

}  // namespace

// Windows are {images, height, width, channels, kernel h, w, stride h, w, top, left, bottom,
// right}.

TEST(Im2Sequence, RightPaddingIsZeroNotTheNextLine) {
  expect_sequence({{1, 2, 2, 1, 1, 3, 2, 1, 0, 0, 0, 1}}, Sequence{{1, 2, 0}, {0, 1}});
  expect_sequence({{1, 2, 2, 1, 1, 3, 1, 1, 0, 0, 0, 1}}, Sequence{{1, 2, 0, 3, 4, 0}, {0, 2}});
}

TEST(Im2Sequence, LeftPaddingBlanksOnlyItself) {
  expect_sequence({{1, 3, 3, 1, 3, 3, 3, 3, 1, 1, 1, 1}},
                  Sequence{{0, 0, 0, 0, 1, 2, 0, 4, 5}, {0, 1}});
}

TEST(Im2Sequence, PaddingsAreTopLeftBottomRight) {
  expect_sequence({{1, 2, 2, 1, 1, 1, 1, 1, 0, 0, 1, 0}}, Sequence{{1, 2, 3, 4, 0, 0}, {0, 6}});
  expect_sequence({{1, 3, 1, 1, 1, 1, 1, 1, 0, 0, 1, 0}}, Sequence{{1, 2, 3, 0}, {0, 4}});
}

TEST(Im2Sequence, RealSizesAreFloatsAndSetTheOffsets) {
  const Sequence expected{{1, 2, 4, 5, 2, 3, 5, 6, 7, 8, 10, 11}, {0, 2, 3}};
  expect_sequence({{2, 2, 3, 1, 2, 2}, {{2, 3}, {2, 2}}}, expected);
  expect_sequence({{2, 2, 3, 1, 2, 2}, {{3, 9}, {4, 5}}, {2, 4}}, expected);
}

TEST(Im2Sequence, ARealSizeBeyondTheImageReadsZerosIfTheRowsFit) {
  SequenceCase input{{2, 2, 2, 1, 2, 2}, {{2, 2}, {2, 4}}};
  expect_sequence(input, Sequence{{1, 2, 3, 4, 5, 6, 7, 8, 6, 0, 8, 0, 0, 0, 0, 0}, {0, 1, 4}});
  input.capacity = 3;
  expect_sequence(input, std::nullopt);
}

TEST(Im2Sequence, APaddedWindowAtTheRealEdgeReadsStoredData) {
  expect_sequence({{2, 1, 3, 1, 1, 2, 1, 1, 0, 0, 0, 1}, {{1, 1}, {1, 2}}},
                  Sequence{{1, 2, 4, 5, 5, 6}, {0, 1, 3}});
}

TEST(Im2Sequence, LinePaddingIsSkipped) {
  expect_sequence({.windows = {1, 2, 2, 1, 2, 2}, .line_pitch = 16},
                  Sequence{{1, 2, 3, 4}, {0, 1}});
}

TEST(Im2Sequence, ALoneImageIgnoresItsRealSize) {
  expect_sequence({{1, 2, 3, 1, 2, 2}, {{2, 2}}}, Sequence{{1, 2, 4, 5, 2, 3, 5, 6}, {0, 2}});
}

TEST(Im2Sequence, ColumnsRunOverChannelThenRowThenColumn) {
  expect_sequence({{1, 2, 2, 2, 2, 2}}, Sequence{{1, 2, 3, 4, 5, 6, 7, 8}, {0, 1}});
}

TEST(Im2Sequence, AnImageWithoutAWindowIsRefused) {
  expect_sequence({{1, 1, 1, 1, 3, 3}}, std::nullopt);
  for (const RealSize size : {RealSize{1, 1}, {0, 3}, {-3, -3}, {NAN, 3}, {3, 1e30F}}) {
    expect_sequence({{2, 3, 3, 1, 3, 3}, {{3, 3}, size}}, std::nullopt);
  }
  expect_sequence({{2, 3, 3, 1, 3, 3}, {{3, 3}, {3, 3}}, {0, 1}}, std::nullopt);
}

TEST(Im2Sequence, TheCoreAndTheEngineAgreeOnRandomWindows) {
  for (uint32_t seed = 0; seed < 200; ++seed) {
    const RandomCase random(RandomCase::Kind::windows, seed);
    SequenceCase input{.windows = random.descriptor.windows,
                       .line_pitch = random.descriptor.a.pitch,
                       .capacity = 1000,
                       .buffer_bytes = random.config.buffer_bytes};
    for (uint32_t image = 0; seed % 2 == 1 && image < input.windows.images; ++image) {
      input.real_sizes.push_back({5.0F + (seed + image) % 7, 5.0F + seed * image % 5});
    }
    const std::optional<Sequence> expected = input.on_core();
    ASSERT_TRUE(expected.has_value()) << "seed " << seed;
    ASSERT_EQ(input.on_engine(), expected) << "seed " << seed;
  }
}

}  // namespace edgevp::fp16

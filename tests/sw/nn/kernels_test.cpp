#include <cmath>
#include <numeric>

#include "sw/nn/kernels/activation.h"
#include "sw/nn/kernels/copy.h"
#include "sw/nn/kernels/product.h"
#include "sw/nn/kernels/sample_product.h"
#include "sw/nn/kernels/simd.h"
#include "tests/sw/nn/networks.h"

namespace edgevp::nn {
namespace {

using test::random_floats;

/// Rows in reverse order, one float apart from each other.
std::vector<uint32_t> reversed_rows(size_t rows, size_t length) {
  std::vector<uint32_t> offsets;
  for (size_t row = rows; row-- > 0;) {
    offsets.push_back(row * (length + 1));
  }
  return offsets;
}

void expect_close(const std::vector<float>& values, const std::vector<double>& expected) {
  for (size_t index = 0; index < values.size(); ++index) {
    ASSERT_NEAR(values[index], expected[index], 5e-5) << "at " << index;
  }
}

TEST(Multiply, EqualsTheDefinitionAndWritesNothingElse) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const size_t rows = 1 + random() % 14 + (trial % 7 == 0 ? 30 : 0);
    const size_t columns = trial % 14 == 0 ? 64 * (1 + random() % 3) : 1 + random() % 45;
    const size_t depth = 1 + random() % (trial % 10 == 0 ? 600 : 20);
    const bool transposed = trial % 3 == 0;
    const std::vector<float> a = random_floats(rows * depth, random);
    const std::vector<float> b = random_floats(depth * (columns + 1), random);
    std::vector<float> c = random_floats(rows * (columns + 1), random);
    const std::vector<uint32_t> b_rows = reversed_rows(depth, columns);
    const std::vector<uint32_t> c_rows = reversed_rows(rows, columns);
    const std::vector<uint32_t> a_rows = reversed_rows(rows, depth - 1);
    const Product product{
        rows,
        columns,
        depth,
        {a.data(), transposed ? rows : depth, trial % 6 == 2 ? a_rows.data() : nullptr},
        {b.data(), columns, trial % 3 == 1 ? b_rows.data() : nullptr},
        {c.data(), columns + 1, random() % 2 == 0 ? c_rows.data() : nullptr},
        transposed,
        random() % 2 == 0};
    std::vector<double> expected(c.begin(), c.end());
    for (size_t i = 0; i < rows * columns; ++i) {
      const size_t row = i / columns;
      double& sum = expected[product.c.row(row) - c.data() + i % columns];
      sum = product.accumulate ? sum : 0;
      for (size_t k = 0; k < depth; ++k) {
        sum += double{transposed ? product.a.row(k)[row] : product.a.row(row)[k]} *
               product.b.row(k)[i % columns];
      }
    }
    multiply(product);
    ASSERT_NO_FATAL_FAILURE(expect_close(c, expected)) << "trial " << trial;
  }
}

TEST(DotProducts, EqualTheDefinitionAndIgnoreWhatLiesBetweenPieces) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 200; ++trial) {
    const bool is_wide = trial % 20 == 1;
    const size_t rows = 1 + random() % 13 + (is_wide ? 31 : 0);
    const size_t columns = is_wide ? 32 + random() % 200 : 1 + random() % 9;
    const size_t length = 1 + random() % (trial % 20 == 0 ? 1200 : trial % 40 == 1 ? 400 : 30);
    const size_t pieces = 1 + random() % 3;
    const size_t pitch = length + 1;
    std::vector<float> a = random_floats(rows * pieces * pitch, random);
    std::vector<float> b = random_floats(columns * pieces * pitch, random);
    std::vector<float> c = random_floats(rows * (columns + 1), random);
    std::vector<double> expected(c.begin(), c.end());
    for (size_t i = 0; i < rows * columns; ++i) {
      for (size_t k = 0; k < pieces * pitch; ++k) {
        float& left = a[i / columns * pieces * pitch + k];
        float& right = b[i % columns * pieces * pitch + k];
        if (k % pitch == length) {
          left = right = NAN;
        } else {
          expected[i + i / columns] += double{left} * right;
        }
      }
    }
    accumulate({rows,
                columns,
                length,
                pieces,
                {a.data(), pieces * pitch},
                {b.data(), pieces * pitch},
                {c.data(), columns + 1},
                pitch,
                pitch});
    ASSERT_NO_FATAL_FAILURE(expect_close(c, expected)) << "trial " << trial;
  }
}

TEST(SampleProduct, EqualsTheDefinitionAndWritesNothingElse) {
  std::mt19937 random(4);
  for (int trial = 0; trial < 100; ++trial) {
    const size_t rows = 1 + random() % 10;
    const size_t columns = 1 + random() % 20;
    const size_t depth = 1 + random() % 35;
    const size_t samples = 1 + random() % 35;
    const auto cell = static_cast<ptrdiff_t>(samples + 1);
    const auto matrix = [&](std::vector<float>& values, ptrdiff_t height, ptrdiff_t width) {
      values = random_floats(height * width * cell, random);
      return random() % 2 == 0 ? SampleMatrix{values.data(), width * cell, cell}
                               : SampleMatrix{values.data(), cell, height * cell};
    };
    const auto at = [](const SampleMatrix& of, size_t row, size_t column) {
      return of.data + row * of.row_step + column * of.column_step;
    };
    std::vector<float> a;
    std::vector<float> b;
    std::vector<float> c;
    const SampleProduct product{matrix(a, rows, depth),
                                matrix(b, depth, columns),
                                matrix(c, rows, columns),
                                rows,
                                columns,
                                depth,
                                samples,
                                0.3F,
                                trial % 2 == 0};
    std::vector<double> expected(c.begin(), c.end());
    for (size_t i = 0; i < rows * columns * samples; ++i) {
      const size_t sample = i % samples;
      const size_t column = i / samples % columns;
      const size_t row = i / samples / columns;
      double& sum = expected[at(product.c, row, column) + sample - c.data()];
      sum = product.accumulate ? sum : 0;
      for (size_t k = 0; k < depth; ++k) {
        sum += 0.3 * at(product.a, row, k)[sample] * at(product.b, k, column)[sample];
      }
    }
    multiply_samples(product);
    ASSERT_NO_FATAL_FAILURE(expect_close(c, expected)) << "trial " << trial;
  }
}

TEST(Transpose, MovesEveryElementOfAnyShape) {
  std::mt19937 random(3);
  for (size_t rows = 1; rows < 36; ++rows) {
    for (size_t columns = 1; columns < 10; ++columns) {
      const std::vector<float> from = random_floats(rows * columns, random);
      std::vector<float> to(from.size());
      std::vector<float> expected(from.size());
      for (size_t i = 0; i < rows * columns; ++i) {
        expected[i % columns * rows + i / columns] = from[i];
      }
      transpose(to.data(), from.data(), rows, columns);
      ASSERT_EQ(to, expected) << rows << " x " << columns;
    }
  }
}

TEST(GatherSamples, DividesEveryPixelBy255Exactly) {
  constexpr size_t kSize = 259;
  constexpr size_t kBatch = 19;
  std::vector<uint8_t> pixels(kSize * kBatch + 16);
  std::iota(pixels.begin(), pixels.end(), 0);
  std::vector<uint32_t> indices(kBatch);
  std::iota(indices.rbegin(), indices.rend(), 0);
  std::vector<float> values(kSize * kBatch);
  gather_samples(values.data(), pixels.data(), kSize, indices.data(), kBatch);
  for (size_t i = 0; i < values.size(); ++i) {
    ASSERT_EQ(values[i], pixels[indices[i % kBatch] * kSize + i / kBatch] / 255.F) << i;
  }
}

TEST(Exp, IsWithinTwoUnitsInTheLastPlace) {
  for (int step = -8000; step <= 8800; ++step) {
    const float x = step * 0.01F;
    ASSERT_NEAR(simd::exp(simd::splat(x))[0] / std::exp(double{x}), 1, 0x1p-23) << x;
  }
  EXPECT_TRUE(std::isnan(simd::exp(simd::splat(NAN))[0]));
}

TEST(Activate, SaturatesWithoutOverflowAndLetsNaNThrough) {
  using enum plan::Activation;
  const float bias = 0;
  for (const plan::Activation activation : {logistic, tanh, loggy, relu, leaky, hardtan}) {
    std::array<float, 4> values = {400, -400, NAN};
    activate({.activation = activation}, {.inputs = values.data(),
                                          .outputs = values.data(),
                                          .biases = &bias,
                                          .channels = 1,
                                          .length = 3});
    EXPECT_EQ(values[0], activation == relu || activation == leaky ? 400 : 1);
    EXPECT_TRUE(std::isfinite(values[1]));
    EXPECT_TRUE(std::isnan(values[2]));
  }
}

}  // namespace
}  // namespace edgevp::nn

// Products of two tensors that both differ from sample to sample, as in attention.

#include <algorithm>

#include "sw/nn/kernels/copy.h"
#include "sw/nn/kernels/simd.h"
#include "sw/nn/kernels/walk.h"
#include "sw/nn/layers/kinds.h"

namespace edgevp::nn {
namespace {

using namespace simd;

/// A matrix whose elements are runs of floats, one for each sample.
struct SampleMatrix {
  float* data;
  ptrdiff_t row_step;
  ptrdiff_t column_step;

  SampleMatrix transposed() const { return {data, column_step, row_step}; }
};

/// C = factor A B, or C += factor A B, for each sample.
struct SampleProduct {
  SampleMatrix a;
  SampleMatrix b;
  SampleMatrix c;
  size_t rows;
  size_t columns;
  size_t depth;
  size_t samples;
  float factor;
  bool accumulate;
};

constexpr size_t kSide = 4;

/// A tile at the edge repeats its last row or column, and stores it once.
[[gnu::flatten]] void multiply_tile(const SampleProduct& product, size_t row, size_t column) {
  const size_t height = std::min(kSide, product.rows - row);
  const size_t width = std::min(kSide, product.columns - column);
  const float* a[kSide];
  const float* b[kSide];
  unroll<kSide>([&](auto i) {
    a[i] = product.a.data + ptrdiff_t(row + std::min<size_t>(i, height - 1)) * product.a.row_step;
    b[i] =
        product.b.data + ptrdiff_t(column + std::min<size_t>(i, width - 1)) * product.b.column_step;
  });
  const ptrdiff_t a_step = product.a.column_step;
  const ptrdiff_t b_step = product.b.row_step;
  for_each_vector(product.samples, [&](size_t sample, auto lanes) {
    F32x4 sums[kSide][kSide];
    unroll<kSide * kSide>([&](auto i) { sums[i / kSide][i % kSide] = F32x4{}; });
    auto a_at = static_cast<ptrdiff_t>(sample);
    auto b_at = a_at;
    for (size_t step = product.depth; step != 0; --step, a_at += a_step, b_at += b_step) {
      F32x4 left[kSide];
      F32x4 right[kSide];
      unroll<kSide>([&](auto i) {
        left[i] = load(a[i] + a_at);
        right[i] = load(b[i] + b_at);
      });
      unroll<kSide * kSide>([&](auto i) {
        add_product(sums[i / kSide][i % kSide], left[i / kSide], right[i % kSide]);
      });
    }
    unroll<kSide * kSide>([&](auto i) {
      if (i / kSide < height && i % kSide < width) {
        float* to = product.c.data + ptrdiff_t(row + i / kSide) * product.c.row_step +
                    ptrdiff_t(column + i % kSide) * product.c.column_step + sample;
        const F32x4 value = sums[i / kSide][i % kSide] * product.factor;
        lanes.store(to, product.accumulate ? load(to) + value : value);
      }
    });
  });
}

void multiply_samples(const SampleProduct& product) {
  for (size_t row = 0; row < product.rows; row += kSide) {
    for (size_t column = 0; column < product.columns; column += kSide) {
      multiply_tile(product, row, column);
    }
  }
}

class MatmulLayer final : public Layer {
 public:
  explicit MatmulLayer(const LayerSetup& setup)
      : Layer(setup), matrices_(over_matrices(spec().walk), batch(), true, true) {}

  void forward(const Pass& /*pass*/) override {
    matrices_.for_each_stop([&](const Stop& stop) {
      multiply_samples({a(input(0), stop), b(input(1), stop), c(output(), stop), extent(kRows),
                        extent(kColumns), extent(kSum), stop.count, spec().factors[0], false});
    });
  }

  void backward(const Pass& /*pass*/) override {
    if (const Tensor& result = input_delta(0)) {
      fill(result.data, result.size(), 0);
      matrices_.for_each_stop([&](const Stop& stop) {
        multiply_samples({c(delta(), stop), b(input(1), stop).transposed(), a(result, stop),
                          extent(kRows), extent(kSum), extent(kColumns), stop.count,
                          spec().factors[0], true});
      });
    }
    if (const Tensor& result = input_delta(1)) {
      fill(result.data, result.size(), 0);
      matrices_.for_each_stop([&](const Stop& stop) {
        multiply_samples({a(input(0), stop).transposed(), c(delta(), stop), b(result, stop),
                          extent(kSum), extent(kColumns), extent(kRows), stop.count,
                          spec().factors[0], true});
      });
    }
  }

 private:
  enum Loop : size_t { kRows = plan::kMaxRank - 3, kColumns, kSum };

  static plan::Walk over_matrices(plan::Walk walk) {
    std::fill(walk.extents.begin() + kRows, walk.extents.end(), 1);
    return walk;
  }

  size_t extent(Loop loop) const { return spec().walk.extents[loop]; }

  SampleMatrix matrix(float* data, const plan::Route& route, Loop rows, Loop columns) const {
    return {data, ptrdiff_t{route.steps[rows]} * batch(),
            ptrdiff_t{route.steps[columns]} * batch()};
  }
  SampleMatrix a(const Tensor& tensor, const Stop& stop) const {
    return matrix(tensor.data + stop.first, spec().walk.first, kRows, kSum);
  }
  SampleMatrix b(const Tensor& tensor, const Stop& stop) const {
    return matrix(tensor.data + stop.second, spec().walk.second, kSum, kColumns);
  }
  SampleMatrix c(const Tensor& tensor, const Stop& stop) const {
    return matrix(tensor.data + stop.output, spec().walk.output, kRows, kColumns);
  }

  Walker matrices_;
};

}  // namespace

Layer& make_matmul(const LayerSetup& setup, Arena& arena) {
  return construct<MatmulLayer>(setup, arena);
}

}  // namespace edgevp::nn

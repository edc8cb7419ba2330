#pragma once

#include <cstddef>

namespace edgevp::nn {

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

void multiply_samples(const SampleProduct& product);

}  // namespace edgevp::nn

// Products of two tensors that both differ from sample to sample, as in attention.

#include <algorithm>

#include "sw/nn/kernels/copy.h"
#include "sw/nn/kernels/sample_product.h"
#include "sw/nn/kernels/walk.h"
#include "sw/nn/layers/kinds.h"

namespace edgevp::nn {
namespace {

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

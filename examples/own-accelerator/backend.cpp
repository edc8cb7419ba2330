// The firmware's half: a driver, and a layer whose three products the device computes. The core
// does the rest: biases, activations, batch normalisation and the update.

#include <array>
#include <bit>

#include "interface.h"
#include "sw/drivers/cache.h"
#include "sw/drivers/registers.h"
#include "sw/drivers/wait.h"
#include "sw/nn/kernels/copy.h"
#include "sw/nn/layers/weighted.h"
#include "sw/nn/runtime/registry.h"

namespace {

using namespace edgevp;

/// A matrix, and how far apart its rows and its columns are.
struct Strided {
  const float* values;
  uint32_t row, column;
};

/// Returns false if the device does not answer.
bool multiply(Strided a, const float* b, float* c, uint32_t rows, uint32_t columns, uint32_t depth,
              bool accumulates) {
  const auto address = [](const float* values) { return uint32_t(drivers::bus_address(values)); };
  drivers::cache::clean(a.values, sizeof(float) * rows * depth);
  drivers::cache::clean(b, sizeof(float) * depth * columns);
  drivers::cache::flush(c, sizeof(float) * rows * columns);

  constexpr drivers::Registers kDevice{mac::kRegion.base};
  const mac::Product product{address(a.values), address(b), address(c), rows, columns, depth, a.row,
                             a.column,          accumulates};
  const auto words = std::bit_cast<std::array<uint32_t, sizeof product / 4>>(product);
  for (uint32_t word = 0; word < words.size(); ++word) {
    kDevice.write(4 * word, words[word]);
  }
  kDevice.write(mac::kRun, 1);
  const bool answered = drivers::wait_for_interrupt(mac::kInterrupt, 60'000'000);
  kDevice.write(mac::kRun, 0);
  drivers::cache::invalidate(c, sizeof(float) * rows * columns);
  return answered;
}

/// Tensors have a row for each value and a column for each sample.
class MacLayer final : public nn::WeightedLayer {
 public:
  MacLayer(const nn::LayerSetup& setup, const nn::DeviceContext& device)
      : WeightedLayer(setup), device_(device) {}

 private:
  uint32_t inputs() const { return spec().input.size(); }

  void check(bool answered) const {
    if (!answered) {
      device_.fail(nn::Status::device_error, index(), "no interrupt came");
    }
  }

  void apply_weights(const nn::Tensor& input, const nn::Tensor& output) override {
    check(multiply({parameters().weights, inputs(), 1}, input.data, output.data, spec().filters,
                   batch(), inputs(), false));
  }

  void add_weight_gradient(const nn::Tensor& input, const nn::Tensor& delta) override {
    float* by_sample = device_.arena.scratch(input.size());
    nn::transpose(by_sample, input.data, inputs(), batch());
    check(multiply({delta.data, batch(), 1}, by_sample, updates().weights, spec().filters, inputs(),
                   batch(), true));
  }

  void propagate_delta(const nn::Tensor& delta, const nn::Tensor& input_delta) override {
    check(multiply({parameters().weights, 1, inputs()}, delta.data, input_delta.data, inputs(),
                   batch(), spec().filters, false));
  }

  const nn::DeviceContext& device_;
};

const nn::BackendRegistration kMac("mac", mac::kRule, nn::backend_of_layers<MacLayer>);

}  // namespace

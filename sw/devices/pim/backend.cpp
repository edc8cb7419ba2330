// Connected layers whose forward product runs in the PIM banks, on int8 copies of the weights and
// the inputs. The FP32 weights, the backward pass and the update stay on the core. The copies
// follow from the FP32 values alone, so there is no state to save. Frozen weights are sent once.

#include <arm_neon.h>

#include <cmath>
#include <cstring>

#include "sw/devices/pim/driver.h"
#include "sw/devices/pim/rule.h"
#include "sw/devices/pim/split.h"
#include "sw/nn/kernels/copy.h"
#include "sw/nn/layers/connected.h"
#include "sw/nn/runtime/registry.h"

namespace edgevp::nn {
namespace {

namespace pim = drivers::pim;

/// Rounds a row so that its largest magnitude becomes 127, and returns what 1 then stands for. That
/// is not finite if a value is not, so a run that diverges still shows it.
float quantize(int8_t* to, const float* from, size_t count) {
  constexpr size_t kGroup = 16;
  constexpr float kLargest = INT8_MAX;
  const size_t whole = count / kGroup * kGroup;

  float32x4_t peaks = vdupq_n_f32(0);
  for (size_t at = 0; at < whole; at += kGroup) {
    const auto size = [&](size_t lane) { return vabsq_f32(vld1q_f32(from + at + lane)); };
    peaks = vmaxq_f32(peaks, vmaxq_f32(vmaxq_f32(size(0), size(4)), vmaxq_f32(size(8), size(12))));
  }
  for (size_t at = whole; at < count; ++at) {
    peaks = vmaxq_f32(peaks, vdupq_n_f32(std::fabs(from[at])));
  }
  const float peak = vmaxvq_f32(peaks);

  const float factor = std::isnormal(kLargest / peak) ? kLargest / peak : 0;
  for (size_t at = 0; at < whole; at += kGroup) {
    const auto round = [&](size_t lane) {
      return vcvtnq_s32_f32(vmulq_n_f32(vld1q_f32(from + at + lane), factor));
    };
    const int16x8_t low = vmovn_high_s32(vmovn_s32(round(0)), round(4));
    const int16x8_t high = vmovn_high_s32(vmovn_s32(round(8)), round(12));
    vst1q_s8(to + at, vmovn_high_s16(vmovn_s16(low), high));
  }
  for (size_t at = whole; at < count; ++at) {
    to[at] = static_cast<int8_t>(vcvtns_s32_f32(from[at] * factor));
  }
  return peak / kLargest;
}

/// The banks, with the kernel in them.
struct LoadedBanks {
  pim::Banks banks;
  pim::Variable heap;
};

class PimLayer final : public ConnectedLayer {
 public:
  PimLayer(const LayerSetup& setup, const DeviceContext& device, const LoadedBanks& loaded)
      : ConnectedLayer(setup, device.arena),
        arena_(device.arena),
        split_(setup.spec, batch(), loaded.banks.size()),
        banks_(loaded.banks.subset(0, split_.banks)),
        heap_(loaded.heap),
        weights_(zeros(split_.banks * split_.weight_bytes())),
        request_(new (zeros(split_.request_bytes())) PimProduct{
            .weights = static_cast<uint32_t>(plan::pim_weights_offset(
                device.job.network, device.job.placement, loaded.banks.size(), setup.index)),
            .sums = static_cast<uint32_t>(split_.request_bytes()),
            .rows = split_.rows,
            .samples = split_.samples,
            .stride = split_.stride,
            .part = split_.part}),
        sums_(arena_.allocate<int32_t>(split_.banks * split_.sum_count())),
        row_scales_(arena_.allocate(setup.spec.filters)),
        sample_scales_(arena_.allocate(batch())) {
    send_weights();
  }

  void update(const Update& update) override {
    ConnectedLayer::update(update);
    if (!spec().is_frozen(plan::Learnt::weights)) {
      send_weights();
    }
  }

 private:
  int8_t* zeros(uint64_t bytes) {
    return static_cast<int8_t*>(std::memset(arena_.allocate<int8_t>(bytes), 0, bytes));
  }

  void quantize_rows(int8_t* to, const float* from, size_t rows, float* scales) const {
    const size_t inputs = spec().input.size();
    for (size_t row = 0; row < rows; ++row) {
      scales[row] = quantize(to + row * split_.stride, from + row * inputs, inputs);
    }
  }

  void send_weights() {
    quantize_rows(weights_, parameters().weights, spec().filters, row_scales_);
    const size_t bytes = split_.weight_bytes();
    banks_.scatter(heap_ + request_->weights, weights_, bytes, bytes).check();
  }

  void apply_weights(const Tensor& input, const Tensor& output) override {
    float* by_sample = arena_.scratch(input.size());
    transpose(by_sample, input.data, spec().input.size(), batch());
    quantize_rows(reinterpret_cast<int8_t*>(request_ + 1), by_sample, batch(), sample_scales_);

    const size_t sum_bytes = split_.sum_count() * sizeof(int32_t);
    banks_.broadcast(heap_, request_, split_.request_bytes()).check();
    banks_.run().check();
    banks_.gather(heap_ + request_->sums, sums_, sum_bytes, sum_bytes).check();
    for (uint32_t row = 0; row < spec().filters; ++row) {
      scale_row(row, output.data + size_t{row} * batch());
    }
  }

  /// The parts are added exactly, so the number of banks changes no bit.
  void scale_row(uint32_t row, float* to) const {
    const size_t part_stride = size_t{split_.rows} * split_.samples;
    const size_t count = split_.sum_count();
    const int32_t* sums = sums_ + row / split_.rows * count + row % split_.rows * split_.samples;
    for (uint32_t sample = 0; sample < batch(); ++sample) {
      int64_t sum = 0;
      for (size_t at = sample; at < count; at += part_stride) {
        sum += sums[at];
      }
      to[sample] = static_cast<float>(sum) * row_scales_[row] * sample_scales_[sample];
    }
  }

  Arena& arena_;
  plan::PimSplit split_;
  pim::Banks banks_;
  pim::Variable heap_;
  int8_t* weights_;
  PimProduct* request_;
  int32_t* sums_;
  float* row_scales_;
  float* sample_scales_;
};

class PimBackend final : public Backend {
 public:
  /// Takes as many banks as the widest layer can use.
  explicit PimBackend(const DeviceContext& device) : device_(device) {
    const plan::Network& network = device.job.network;
    uint32_t rows = 0;
    for (uint32_t index = 0; index < network.layer_count; ++index) {
      rows = std::max(rows, device.has_layer(index) ? network.layers[index].filters : 0);
    }
    const pim::Kernel kernel(EDGEVP_EMBEDDED_KERNEL(connected));
    loaded_.heap = kernel.mram_heap();
    const uint32_t useful = (rows + PIM_CONNECTED_TILE - 1) / PIM_CONNECTED_TILE;
    pim::allocate(std::min(useful, pim::available_banks()), loaded_.banks).check();
    loaded_.banks.load(kernel).check();
  }

  Layer& make_layer(const LayerSetup& setup) override {
    return device_.arena.create<PimLayer>(setup, device_, loaded_);
  }

 private:
  const DeviceContext& device_;
  LoadedBanks loaded_;
};

const BackendRegistration kPim("pim", plan::kPimRule, backend<PimBackend>);

}  // namespace
}  // namespace edgevp::nn

#include <algorithm>
#include <bit>

#include "models/common/error.h"
#include "platform/jobs/device_support.h"
#include "sw/devices/gradient/registers.h"

namespace edgevp::jobs {
namespace {

/// The back end sends each packet as one simple-mode transfer.
void check_dma_serves_gradient(const abi::gradient::Shape& shape,
                               const soc::Parameters& parameters) {
  if (parameters.at("dma.loopback").get() == "true") {
    throw InputError("a layer is placed on the gradient block, which dma.loopback disconnects");
  }
  if (parameters.at("dma.mode").get() == "scatter-gather") {
    throw InputError("a layer on the gradient block needs dma.mode=simple or both");
  }
  const double length_bits = parameters.at("dma.length_bits").number();
  const auto needed_bits = std::bit_width(shape.packet_bytes());
  if (length_bits < needed_bits) {
    throw InputError(
        "the gradient block's packets have {} bytes, too many for the DMA's {}-bit length "
        "register; set dma.length_bits={}",
        shape.packet_bytes(), length_bits, needed_bits);
  }
}

void prepare_gradient(abi::job::Job& job, const soc::Parameters& parameters) {
  using namespace abi::gradient;
  if (std::ranges::count(parameters.all(), "gradient.batch", &soc::Parameter::key) == 0) {
    throw InputError("a layer is placed on the gradient block, and this board has another block");
  }
  const auto size = [&](std::string_view key) {
    return static_cast<std::uint32_t>(parameters.at(key).number());
  };
  const Shape shape{size("gradient.batch"), size("gradient.inputs"), size("gradient.outputs")};
  if (job.steps != 0) {
    check_dma_serves_gradient(shape, parameters);
  }
  auto& settings = job.device_settings[static_cast<std::size_t>(plan::Device::gradient)];
  settings[batch_setting] = shape.batch;
  settings[inputs_setting] = shape.inputs;
  settings[outputs_setting] = shape.outputs;
}

const bool kGradientSupport = register_device_support(plan::Device::gradient, prepare_gradient);

}  // namespace
}  // namespace edgevp::jobs

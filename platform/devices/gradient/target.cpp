#include "platform/devices/gradient/target.h"

#include <algorithm>
#include <bit>

#include "models/common/error.h"
#include "sw/devices/gradient/registers.h"
#include "sw/devices/gradient/rule.h"

namespace edgevp::soc {
namespace {

/// The back end sends each packet as one simple-mode transfer.
void check_dma_serves_gradient(const abi::gradient::Shape& shape, const Parameters& parameters) {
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

class GradientTarget final : public Target {
 public:
  GradientTarget() : Target("gradient", plan::kGradientRule, {"dma"}) {}

  abi::job::DeviceWords prepare(const Assignment& share) const override {
    using namespace abi::gradient;
    if (std::ranges::count(share.parameters.all(), "gradient.batch", &Parameter::key) == 0) {
      throw InputError("a layer is placed on the gradient block, and this board has another block");
    }
    const auto size = [&](const char* key) {
      return static_cast<std::uint32_t>(share.number(key));
    };
    const Shape shape{size("batch"), size("inputs"), size("outputs")};
    if (share.training) {
      check_dma_serves_gradient(shape, share.parameters);
    }
    abi::job::DeviceWords settings{};
    settings[batch_setting] = shape.batch;
    settings[inputs_setting] = shape.inputs;
    settings[outputs_setting] = shape.outputs;
    return settings;
  }
};

}  // namespace

std::shared_ptr<const Target> make_gradient_target() {
  return std::make_shared<GradientTarget>();
}

}  // namespace edgevp::soc

#include "platform/devices/pim/target.h"

#include "models/common/error.h"
#include "platform/host/units.h"
#include "sw/devices/pim/rule.h"
#include "sw/devices/pim/split.h"

namespace edgevp::soc {
namespace {

class PimTarget final : public Target {
 public:
  PimTarget() : Target("pim", plan::kPimRule) {}

  abi::job::DeviceWords prepare(const Assignment& share) const override {
    const plan::Network& network = share.network;
    const auto banks = static_cast<std::uint32_t>(share.number("banks"));
    const auto offset = [&](std::uint32_t index) {
      return plan::pim_weights_offset(network, share.placement, banks, index);
    };
    const std::uint64_t total = offset(network.layer_count);
    if (total > PIM_MRAM_BYTES) {
      throw InputError(
          "the layers on pim need {} of each bank's MRAM, which has {}: {} for weights (raise "
          "pim.banks, now {}) and {} for one batch's inputs and sums (lower --batch, now {})",
          host::show_bytes(total), host::show_bytes(PIM_MRAM_BYTES),
          host::show_bytes(total - offset(0)), banks, host::show_bytes(offset(0)), network.batch);
    }
    return {};
  }
};

}  // namespace

std::shared_ptr<const Target> make_pim_target() {
  return std::make_shared<PimTarget>();
}

}  // namespace edgevp::soc

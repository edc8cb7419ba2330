#include "models/common/error.h"
#include "platform/host/units.h"
#include "platform/jobs/device_support.h"
#include "sw/devices/pim/split.h"

namespace edgevp::jobs {
namespace {

void prepare_pim(abi::job::Job& job, const soc::Parameters& parameters) {
  const plan::Network& network = job.network;
  const auto banks = static_cast<std::uint32_t>(parameters.at("pim.banks").number());
  const auto offset = [&](std::uint32_t index) {
    return plan::pim_weights_offset(network, job.placement, banks, index);
  };
  const std::uint64_t total = offset(network.layer_count);
  if (total > PIM_MRAM_BYTES) {
    throw InputError(
        "the layers on pim need {} of each bank's MRAM, which has {}: {} for weights (raise "
        "pim.banks, now {}) and {} for one batch's inputs and sums (lower --batch, now {})",
        host::show_bytes(total), host::show_bytes(PIM_MRAM_BYTES),
        host::show_bytes(total - offset(0)), banks, host::show_bytes(offset(0)), network.batch);
  }
}

const bool kPimSupport = register_device_support(plan::Device::pim, prepare_pim);

}  // namespace
}  // namespace edgevp::jobs

#include "platform/jobs/secure_memory.h"

#include <algorithm>

#include "platform/devices/secure/memory.h"

namespace edgevp::jobs {

void check_secure_memory(const plan::Network& network, plan::LayerRange layers, bool training,
                         const soc::Parameters& parameters) {
  plan::Placement placement{};
  std::fill_n(placement.begin() + layers.first, layers.count(), plan::Device::secure);
  soc::check_secure_memory({network, placement, plan::Device::secure, training, parameters});
}

std::string describe_secure_memory(const plan::Network& network, const plan::Placement& placement,
                                   const soc::Parameters& parameters) {
  return soc::describe_secure_memory({network, placement, plan::Device::secure, true, parameters});
}

}  // namespace edgevp::jobs

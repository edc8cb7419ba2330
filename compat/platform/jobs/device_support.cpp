#include "platform/jobs/device_support.h"

#include <map>

#include "platform/soc/subsystem.h"
#include "platform/soc/target.h"

namespace edgevp::jobs {
namespace {

class SupportedTarget final : public soc::Target {
 public:
  SupportedTarget(const Target& original, PrepareDevice support)
      : Target(original), support_(support) {}

  abi::job::DeviceWords prepare(const soc::Assignment& share) const override {
    const auto job = std::make_unique<abi::job::Job>(abi::job::Job{
        .steps = share.training ? 1U : 0U, .placement = share.placement, .network = share.network});
    support_(*job, share.parameters);
    return job->device_settings[static_cast<std::size_t>(share.device)];
  }

 private:
  PrepareDevice support_;
};

std::map<plan::Device, PrepareDevice>& device_supports() {
  static std::map<plan::Device, PrepareDevice> all;
  return all;
}

/// The targets cannot be listed before `main`, so they are changed when a platform is made.
class DeviceSupports final : public soc::Subsystem {
  void declare(soc::Parameters& /*parameters*/) override {
    for (const auto& [device, support] : device_supports()) {
      soc::targets()[static_cast<std::size_t>(device)].target =
          std::make_shared<SupportedTarget>(soc::target_of(device), support);
    }
  }
};

}  // namespace

bool register_device_support(plan::Device device, PrepareDevice prepare) {
  [[maybe_unused]] static const bool kListed =
      soc::register_subsystem<DeviceSupports>("device_supports");
  const bool had_none = device == plan::Device::cpu || device == plan::Device::fp16;
  return had_none && device_supports().emplace(device, prepare).second;
}

void prepare_devices(abi::job::Job& job, const soc::Parameters& parameters) {
  for (const plan::Device device : soc::devices_in_use(job.network, job.placement)) {
    job.device_settings[static_cast<std::size_t>(device)] = soc::target_of(device).prepare(
        {job.network, job.placement, device, job.steps != 0, parameters});
  }
}

}  // namespace edgevp::jobs

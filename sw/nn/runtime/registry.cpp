#include "sw/nn/runtime/registry.h"

#include <string.h>

#include <utility>

namespace edgevp::nn {
namespace {

constinit const BackendRegistration* latest_registration = nullptr;

class CoreBackend final : public Backend {
 public:
  explicit CoreBackend(const DeviceContext& context) : arena_(context.arena) {}

  Layer& make_layer(const LayerSetup& setup) override { return nn::make_layer(setup, arena_); }

 private:
  Arena& arena_;
};

const BackendRegistration kCore("cpu", plan::kTakesAll, backend<CoreBackend>);

}  // namespace

bool DeviceContext::draws_parameters(uint32_t index) const {
  using enum abi::job::Start;
  return job.start == draw_weights ||
         (job.start == given_weights && training() && job.network.layers[index].dont_load);
}

void DeviceContext::fail(Status status, uint32_t layer, const char* cause) const {
  host.fail(status, "layer %u on %.31s: %s", layer, name(), cause);
}

BackendRegistration::BackendRegistration(const char* name, plan::Rule rule, Factory factory)
    : name_(name),
      rule_(rule),
      factory_(factory),
      earlier_(std::exchange(latest_registration, this)) {}

const BackendRegistration& BackendRegistration::of(const abi::job::Job& job, plan::Device device,
                                                   Host& host) {
  const auto number = static_cast<size_t>(device);
  if (number >= job.devices.size() || job.devices[number].name[0] == '\0') {
    host.fail(Status::refused, "a layer is on an unknown device");
  }
  const auto& [name, backend] = job.devices[number];
  for (const auto* known = latest_registration; known != nullptr; known = known->earlier_) {
    if (strncmp(known->name_, backend.data(), backend.size()) == 0) {
      return *known;
    }
  }
  host.fail(Status::refused, "this firmware has no back end for %.31s", name.data());
}

plan::Refusal check_backends(const abi::job::Job& job, Host& host) {
  std::bitset<UINT8_MAX + 1> checked;
  for (const plan::Device device : std::span(job.placement).first(job.network.layer_count)) {
    if (!checked[static_cast<size_t>(device)]) {
      checked[static_cast<size_t>(device)] = true;
      const plan::Rule& rule = BackendRegistration::of(job, device, host).rule();
      if (const plan::Refusal refusal = rule.check(job.network, job.placement, device)) {
        return refusal;
      }
    }
  }
  return {};
}

}  // namespace edgevp::nn

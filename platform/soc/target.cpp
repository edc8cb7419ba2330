#include "platform/soc/target.h"

#include <algorithm>
#include <set>

#include "models/common/error.h"
#include "platform/soc/device_list.h"

namespace edgevp::soc {
namespace {

std::vector<NamedTarget> list_targets() {
  std::vector<NamedTarget> all;
  all.reserve(plan::kMaxDevices);
  for (const char* released : plan::kNames<plan::Device>) {
    all.push_back({released});
  }
  for (auto& [name, target] : DeviceList::of_this_program().make_targets()) {
    if (std::max(name.size(), target->backend.size()) >= abi::job::Name().size()) {
      throw InputError(
          "the name of the device '{}', or of its back end, is over {} characters long", name,
          abi::job::Name().size() - 1);
    }
    const auto known = std::ranges::find(all, name, &NamedTarget::name);
    (known != all.end() ? *known : all.emplace_back(NamedTarget{name})).target = std::move(target);
  }
  if (all.size() > plan::kMaxDevices) {
    throw InputError("{} devices take layers, and the limit is {}", all.size(), plan::kMaxDevices);
  }
  return all;
}

}  // namespace

double Assignment::number(std::string_view key) const {
  return parameters.at(fmt::format("{}.{}", device_name(device), key)).number();
}

std::vector<NamedTarget>& targets() {
  static std::vector<NamedTarget> all = list_targets();
  return all;
}

std::vector<plan::Device> target_devices() {
  std::vector<plan::Device> devices;
  for (std::size_t number = 0; number < targets().size(); ++number) {
    if (targets()[number].target) {
      devices.push_back(static_cast<plan::Device>(number));
    }
  }
  return devices;
}

const Target& target_of(plan::Device device) {
  const auto& [name, target] = targets().at(static_cast<std::size_t>(device));
  if (!target) {
    throw InputError("this program has no device named {}", name);
  }
  return *target;
}

const std::string& device_name(plan::Device device) {
  return targets().at(static_cast<std::size_t>(device)).name;
}

std::optional<plan::Device> find_device(std::string_view name) {
  const std::vector<plan::Device> devices = target_devices();
  const auto found = std::ranges::find(devices, name, device_name);
  return found == devices.end() ? std::nullopt : std::optional(*found);
}

std::vector<plan::Device> devices_in_use(const plan::Network& network,
                                         const plan::Placement& placement) {
  const std::set<plan::Device> used(placement.begin(), placement.begin() + network.layer_count);
  return {used.begin(), used.end()};
}

plan::Refusal check_placement(const plan::Network& network, const plan::Placement& placement) {
  for (const plan::Device device : devices_in_use(network, placement)) {
    if (const plan::Refusal refusal = target_of(device).rule.check(network, placement, device)) {
      return refusal;
    }
  }
  return {};
}

}  // namespace edgevp::soc

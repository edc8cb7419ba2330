#include "platform/soc/device_list.h"

#include <algorithm>
#include <utility>

#include "listed_devices.h"
#include "models/common/error.h"
#include "platform/soc/subsystem.h"

namespace edgevp::soc {

#define EDGEVP_DECLARE(NAME) void add_##NAME(DeviceList& devices);
EDGEVP_EACH_DEVICE(EDGEVP_DECLARE)

namespace {

struct Registration {
  std::string name;
  SubsystemFactory factory;
  bool overrides;
};

/// They are made before `main`, where an error could not be reported, so they are checked later.
std::vector<Registration>& registrations() {
  static std::vector<Registration> all;
  return all;
}

}  // namespace

DeviceList DeviceList::of_this_program() {
  DeviceList devices;
#define EDGEVP_ADD(NAME) add_##NAME(devices);
  EDGEVP_EACH_DEVICE(EDGEVP_ADD)
  for (const auto& [name, factory, overrides] : registrations()) {
    if (!overrides) {
      devices.add(name, factory);
    }
  }
  for (const auto& [name, factory, overrides] : registrations()) {
    if (overrides) {
      devices.replace(name, factory);
    }
  }
  return devices;
}

void DeviceList::add(const std::string& name, SubsystemFactory factory) {
  if (!factories_.emplace(name, std::move(factory)).second) {
    throw InputError(
        "two devices are named '{}'; rename one, or put yours in the other's place with "
        "replace_subsystem",
        name);
  }
}

void DeviceList::replace(const std::string& name, SubsystemFactory factory) {
  if (replaced_.contains(name)) {
    throw InputError("two devices take the place of '{}'; leave one out", name);
  }
  if (SubsystemFactory original = std::exchange(factories_[name], std::move(factory))) {
    replaced_.emplace(name, std::move(original));
  }
}

std::vector<std::unique_ptr<Subsystem>> DeviceList::make() const {
  std::vector<std::unique_ptr<Subsystem>> descriptors;
  for (const auto& [name, factory] : factories_) {
    descriptors.emplace_back(factory())->instance_name_ = name;
  }
  return descriptors;
}

std::map<std::string, std::shared_ptr<const Target>> DeviceList::make_targets() const {
  std::map<std::string, std::shared_ptr<const Target>> targets;
  for (const auto* factories : {&replaced_, &factories_}) {
    for (const auto& [name, factory] : *factories) {
      if (std::shared_ptr<const Target> target = factory()->target()) {
        targets[name] = std::move(target);
      }
    }
  }
  return targets;
}

bool register_subsystem(std::string name, SubsystemFactory factory, bool overrides) {
  registrations().push_back({std::move(name), std::move(factory), overrides});
  return true;
}

bool is_registered(std::string_view name) {
  return std::ranges::count(registrations(), name, &Registration::name) != 0;
}

std::vector<std::unique_ptr<Subsystem>> make_subsystems() {
  return DeviceList::of_this_program().make();
}

}  // namespace edgevp::soc

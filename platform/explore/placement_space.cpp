#include "platform/explore/placement_space.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "platform/soc/target.h"

namespace edgevp::explore {
namespace {

/// Beginnings with the same state have the same futures, at the same further cost.
using State = std::tuple<unsigned, plan::Device, plan::Device>;

State state_of(const Devices& beginning) {
  unsigned used = 0;
  for (const plan::Device device : beginning) {
    used |= 1U << static_cast<unsigned>(device);
  }
  return {used, beginning.back(), beginning[beginning.size() < 2 ? 0 : beginning.size() - 2]};
}

}  // namespace

bool PlacementSpace::is_allowed(const Devices& beginning) const {
  // Layers that are pinned together may be connected only through the last of them.
  plan::Placement placement = to_placement(beginning);
  for (std::size_t next = beginning.size();
       next < choices_.size() && choices_[next] == Devices{beginning.back()}; ++next) {
    placement[next] = beginning.back();
  }
  return !soc::check_placement(network_, placement);
}

std::vector<Devices> PlacementSpace::extensions(const Devices& beginning) const {
  std::vector<Devices> longer;
  for (const plan::Device device : choices_[beginning.size()]) {
    longer.push_back(beginning);
    longer.back().push_back(device);
    if (!is_allowed(longer.back())) {
      longer.pop_back();
    }
  }
  return longer;
}

double PlacementSpace::count() const {
  struct Class {
    Devices example;
    double members = 0;
  };
  std::map<State, Class> classes{{{}, {.members = 1}}};
  for (std::size_t layer = 0; layer < choices_.size(); ++layer) {
    std::map<State, Class> next;
    for (const auto& [state, known] : classes) {
      for (const Devices& longer : extensions(known.example)) {
        Class& entry = next[state_of(longer)];
        entry = {longer, entry.members + known.members};
      }
    }
    classes = std::move(next);
  }
  double total = 0;
  for (const auto& [state, known] : classes) {
    total += known.members;
  }
  return total;
}

std::vector<Devices> PlacementSpace::all() const {
  std::vector<Devices> beginnings(1);
  for (std::size_t layer = 0; layer < choices_.size(); ++layer) {
    std::vector<Devices> next;
    for (const Devices& beginning : beginnings) {
      std::ranges::move(extensions(beginning), std::back_inserter(next));
    }
    beginnings = std::move(next);
  }
  return beginnings;
}

std::vector<PlacementSpace::Solution> PlacementSpace::cheapest(std::size_t wanted,
                                                               const LayerCost& cost,
                                                               const Fits& fits) const {
  // A layer is paid for when the one after it is chosen.
  std::vector<Solution> partial(1);
  for (std::size_t layer = 0; layer < choices_.size(); ++layer) {
    std::map<State, std::vector<Solution>> by_state;
    for (const Solution& shorter : partial) {
      for (const plan::Device device : choices_[layer]) {
        if (soc::target_of(device).rule.layer(network_, layer) == nullptr) {
          Solution longer = shorter;
          longer.devices.push_back(device);
          longer.cost += layer > 0 ? cost(longer.devices, layer - 1) : 0;
          by_state[state_of(longer.devices)].push_back(std::move(longer));
        }
      }
    }
    partial.clear();
    for (auto& [state, solutions] : by_state) {
      std::ranges::stable_sort(solutions, {}, &Solution::cost);
      const std::size_t full = partial.size() + wanted;
      for (auto next = solutions.begin(); next != solutions.end() && partial.size() < full;
           ++next) {
        if (is_allowed(next->devices) && fits(next->devices)) {
          partial.push_back(std::move(*next));
        }
      }
    }
  }
  for (Solution& solution : partial) {
    solution.cost += cost(solution.devices, choices_.size() - 1);
  }
  std::ranges::stable_sort(partial, {}, &Solution::cost);
  partial.resize(std::min(partial.size(), wanted));
  return partial;
}

}  // namespace edgevp::explore

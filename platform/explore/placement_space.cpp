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

void keep_cheapest(std::vector<PlacementSpace::Solution>& solutions, std::size_t wanted) {
  std::ranges::stable_sort(solutions, {}, &PlacementSpace::Solution::cost);
  solutions.resize(std::min(solutions.size(), wanted));
}

}  // namespace

std::vector<Devices> PlacementSpace::extensions(const Devices& beginning) const {
  std::vector<Devices> longer;
  for (const plan::Device device : choices_[beginning.size()]) {
    longer.push_back(beginning);
    longer.back().push_back(device);
    if (soc::check_placement(network_, to_placement(longer.back()))) {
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
      for (const Devices& longer : extensions(shorter.devices)) {
        if (longer.back() == plan::Device::cpu || fits(longer)) {
          by_state[state_of(longer)].push_back(
              {shorter.cost + (layer > 0 ? cost(longer, layer - 1) : 0), longer});
        }
      }
    }
    partial.clear();
    for (auto& [state, solutions] : by_state) {
      keep_cheapest(solutions, wanted);
      std::ranges::move(solutions, std::back_inserter(partial));
    }
  }
  for (Solution& solution : partial) {
    solution.cost += cost(solution.devices, choices_.size() - 1);
  }
  keep_cheapest(partial, wanted);
  return partial;
}

}  // namespace edgevp::explore

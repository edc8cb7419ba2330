#pragma once

#include <functional>
#include <vector>

#include "platform/explore/point.h"

namespace edgevp::explore {

/// The placements of a network that the rules allow, given a choice of devices for each layer.
///
/// It builds them layer by layer and asks the devices about each beginning, so it knows no rule
/// itself. It relies on two things: a valid beginning stays valid with the rest on the core, and
/// what may follow depends only on its last device and on the set of those that it has used. On a
/// graph the second holds only roughly, so `count` is then an estimate.
class PlacementSpace {
 public:
  /// The time of `layer`, of which `devices` holds at least the neighbour on either side.
  using LayerCost = std::function<double(const Devices& devices, std::size_t layer)>;
  /// Whether the last device of a beginning has room for its layers.
  using Fits = std::function<bool(const Devices& beginning)>;

  PlacementSpace(const plan::Network& network, std::vector<Devices> choices)
      : network_(network), choices_(std::move(choices)) {}

  double count() const;
  std::vector<Devices> all() const;

  struct Solution {
    double cost = 0;
    Devices devices;
  };
  /// The `wanted` placements whose layers cost least in sum, cheapest first.
  std::vector<Solution> cheapest(std::size_t wanted, const LayerCost& cost, const Fits& fits) const;

 private:
  bool is_allowed(const Devices& beginning) const;
  std::vector<Devices> extensions(const Devices& beginning) const;

  const plan::Network& network_;
  std::vector<Devices> choices_;
};

}  // namespace edgevp::explore

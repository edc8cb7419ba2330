#include "sw/devices/secure/abi/part.h"

namespace edgevp::abi::secure {
namespace {

using plan::LayerRange;
using plan::LayerSet;
using plan::Network;

/// Adds to `reached` until `spread(index, join)` joins nothing new, for any layer of the part.
template <typename Spread>
void close_over(const Network& network, const LayerSet& part, LayerSet& reached, Spread spread) {
  for (bool grew = true; grew;) {
    grew = false;
    const auto join = [&](uint32_t from, uint32_t to) {
      if (reached[from] && part[to] && !reached[to]) {
        reached[to] = grew = true;
      }
    };
    for (uint32_t index = 0; index < network.layer_count; ++index) {
      if (part[index]) {
        spread(index, join);
      }
    }
  }
}

/// The tensors to whose deltas some layers add.
struct Shares {
  LayerSet any;
  LayerSet several;
};

Shares shares_of(const Network& network, const plan::LayerUses& uses, LayerRange layers) {
  Shares shares;
  for (uint32_t index = layers.first; index < layers.end; ++index) {
    const plan::Sources sources = network.sources(index);
    for (uint32_t each = 0; each < sources.count; ++each) {
      if (const uint32_t source = sources.layers[each]; uses[index].passes_delta_to(each)) {
        shares.several[source] = shares.any[source];
        shares.any[source] = true;
      }
    }
  }
  return shares;
}

LayerSet read_by(const Network& network, const LayerSet& readers) {
  LayerSet tensors;
  for (uint32_t index = 0; index < network.layer_count; ++index) {
    for (const uint32_t source : readers[index] ? network.sources(index) : plan::Sources{}) {
      tensors[source] = true;
    }
  }
  return tensors;
}

}  // namespace

plan::Refusal check_part(const Network& network, const LayerSet& part) {
  const LayerRange first = next_run(network, part, 0);
  LayerSet reached;
  reached[first.first] = first.count() != 0;
  close_over(network, part, reached, [&](uint32_t index, const auto& join) {
    for (const uint32_t source : network.sources(index)) {
      join(source, index);
      join(index, source);
    }
  });
  for (uint32_t index = 0; index < network.layer_count; ++index) {
    if (part[index] && !reached[index]) {
      return {
          "the secure layers must form one connected part, which in a chain is one contiguous "
          "run",
          index};
    }
    for (const plan::Tie& tie : network.layers[index].ties) {
      if (tie.is_set && part[tie.layer] != part[index]) {
        return {part[index] ? "it shares weights with an earlier layer, which must be secure too"
                            : "it shares weights with a secure layer, so it must be secure too",
                index};
      }
    }
  }
  return {};
}

LayerSet concealed_layers(const Network& network, const LayerSet& part) {
  if (!ends_network(network, part)) {
    return {};
  }
  LayerSet disclosed = read_by(network, ~part) & part;
  close_over(network, part, disclosed, [&](uint32_t index, const auto& join) {
    for (const uint32_t source : network.sources(index)) {
      join(index, source);
    }
    for (const plan::Tie& tie : network.layers[index].ties) {
      if (tie.is_set) {
        join(index, tie.layer);
        join(tie.layer, index);
      }
    }
  });
  return part & ~disclosed;
}

LayerRange next_run(const Network& network, const LayerSet& part, uint32_t from) {
  LayerRange run{from, from};
  while (run.first < network.layer_count && !part[run.first]) {
    run.end = ++run.first;
  }
  while (run.end < network.layer_count && part[run.end]) {
    ++run.end;
  }
  return run;
}

uint32_t count_runs(const Network& network, const LayerSet& part) {
  uint32_t count = 0;
  for (uint32_t index = 0; index < network.layer_count; ++index) {
    count += part[index] && (index == 0 || !part[index - 1]) ? 1 : 0;
  }
  return count;
}

void plan_runs(const Network& network, const LayerSet& part, bool training, Run* runs) {
  const plan::LayerUses uses = plan::layer_uses(network, training);
  const auto shares = [&](uint32_t first, uint32_t end) {
    return shares_of(network, uses, {first, end});
  };
  const LayerSet outside = ~part;
  const LayerSet read_outside = read_by(network, outside);
  LayerSet taken;
  for (LayerRange before, layers = next_run(network, part, 0); layers.count() != 0;) {
    const LayerRange after = next_run(network, part, layers.end);
    const LayerSet members = ~LayerSet() >> (taken.size() - layers.count()) << layers.first;
    const Shares own = shares(layers.first, layers.end);
    const LayerSet later = shares(layers.end, network.layer_count).any;
    Run& run = *runs++;
    run.layers = layers;
    run.inputs = read_by(network, members) & outside & ~taken;
    run.outputs = members & read_outside;
    run.deltas_in = (shares(layers.end, after.first).any & part) | (own.several & later & outside);
    run.deltas_out =
        (own.any & outside) | (shares(before.end, layers.first).several & (own.any | later) & part);
    taken |= run.inputs;
    before = layers;
    layers = after;
  }
}

Crossing crossing_of(const Network& network, std::span<const Run> runs, uint32_t tensor) {
  uint32_t ways = 0;
  for (const Run& run : runs) {
    ways |= (run.inputs[tensor] ? Crossing::kEnters : 0) |
            (run.outputs[tensor] ? Crossing::kLeaves : 0) |
            (run.deltas_in[tensor] ? Crossing::kDeltaEnters : 0) |
            (run.deltas_out[tensor] ? Crossing::kDeltaLeaves : 0);
  }
  return {ways, ways != 0 ? network.floats(tensor) : 0};
}

}  // namespace edgevp::abi::secure

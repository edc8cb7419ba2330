#include "sw/devices/secure/application/network.h"

#include <cstring>

#include "sw/nn/kernels/copy.h"
#include "sw/plan/parameters.h"

namespace edgevp::secure {

namespace wire = abi::secure;

Network::Network(const Design& design, const wire::PartNeed& need, std::span<std::byte> heap,
                 nn::Marker& marker)
    : design_(design),
      heap_(heap),
      // The need is checked before anything is allocated, so the arena cannot run out.
      arena_(heap.data(), heap.size(), [](uint64_t, uint64_t) { __builtin_trap(); }),
      graph_(design.network, design.part, design.training, arena_, marker),
      concealed_(wire::concealed_layers(design.network, design.part)) {
  const std::uint32_t runs = wire::count_runs(design.network, design.part);
  runs_ = {arena_.allocate<wire::Run>(runs), runs};
  wire::plan_runs(design.network, design.part, design.training, runs_.data());
  wire::for_each_tensor(design.network, design.part,
                        [this](std::uint32_t index) { create_layer(index); });
  if (need.truth_floats != 0) {
    truth_ = by_sample(arena_.allocate(need.truth_floats), need.truth_floats);
  }
  arena_.scratch(need.scratch_floats);
}

Network::~Network() {
  std::memset(heap_.data(), 0, arena_.peak_bytes());
}

void Network::create_layer(std::uint32_t index) {
  const std::uint64_t used_before = arena_.used_bytes();
  nn::LayerSetup setup = graph_.setup(index);
  setup.index = design_.whole_index(index);
  setup.seed = design_.seed;
  setup.state_stride = plan::parameter_layout(setup.spec).count;
  setup.parameters = arena_.allocate(setup.state_stride);
  nn::draw_parameters(setup);
  if (const std::uint64_t floats = wire::state_floats(design_.network, index, can_train())) {
    setup.momentum = arena_.allocate(floats);
    nn::fill(setup.momentum, floats, 0);
  }
  graph_.add(index, nn::make_layer(setup, arena_));
  entries_[index] = {setup.parameters, setup.momentum, arena_.used_bytes() - used_before};
  loss_layers_ += can_train() && setup.spec.has_loss() ? 1 : 0;
}

nn::Tensor Network::by_sample(float* data, std::uint64_t floats) const {
  const std::uint32_t batch = design_.network.batch;
  return {data, {static_cast<std::uint32_t>(floats / batch), 1, 1}, batch};
}

nn::Tensor Network::output() const {
  const nn::Tensor last = graph_.output(runs_.back().layers.end - 1);
  return by_sample(last.data, last.size());
}

void Network::account(wire::Statistics& statistics) const {
  const std::uint32_t first = runs_.front().layers.first;
  statistics.first_layer = design_.whole_index(first);
  statistics.layers = runs_.back().layers.end - first;
  for (std::uint32_t each = 0; each < statistics.layers; ++each) {
    statistics.layer_bytes[each] = entries_[first + each].bytes;
  }
  statistics.crossings.fill({});
  wire::for_each_tensor(
      design_.network, graph_.tensor_plan().crossing_outputs(), [&](std::uint32_t tensor) {
        const bool is_input =
            tensor == plan::kNetworkInput || tensor + design_.origin_index < design_.origin;
        statistics.crossings[is_input ? plan::kNetworkInput : design_.whole_index(tensor)] =
            wire::crossing_of(design_.network, runs_, tensor);
      });
}

}  // namespace edgevp::secure

#include "sw/devices/secure/application/network.h"

#include <cstring>

#include "sw/nn/kernels/copy.h"
#include "sw/plan/parameters.h"

namespace edgevp::secure {

using abi::secure::Configure;

Network::Network(std::span<std::byte> heap, std::uint32_t layers, std::uint32_t batch,
                 nn::Marker& marker)
    : heap_(heap),
      // The budget is checked before anything is allocated, so the arena cannot run out.
      arena_(heap.data(), heap.size(), [](uint64_t, uint64_t) { __builtin_trap(); }),
      layers_(marker),
      declared_(layers),
      batch_(batch),
      settings_{.version = abi::secure::kProtocolVersion,
                .flags = Configure::kTraining | Configure::kInputDelta} {}

Network::~Network() {
  std::memset(heap_.data(), 0, arena_.peak_bytes());
}

Status Network::configure(const Configure& settings) {
  if (count_ != 0) {
    return Status::bad_order;
  }
  if (settings.version != abi::secure::kProtocolVersion ||
      (settings.flags & ~Configure::kAllFlags) != 0) {
    return Status::unsupported;
  }
  if (settings.first_layer > plan::kMaxLayers - declared_) {
    return Status::bad_argument;
  }
  settings_ = settings;
  is_configured_ = true;
  return Status::ok;
}

Status Network::set_next_rate(float multiplier) {
  if (is_complete()) {
    return Status::bad_order;
  }
  if (__builtin_isfinite(multiplier) == 0) {
    return Status::bad_argument;
  }
  next_rate_ = multiplier;
  return Status::ok;
}

Status Network::add_layer(const LayerRequest& request, std::uint64_t& needed) {
  plan::Layer layer = request.layer;
  if (const Status status = resolve(request, layer); status != Status::ok) {
    return status;
  }
  const bool is_last = count_ + 1 == declared_;
  const bool ends = is_last && would_end_network(layer);
  const bool meets_truth = can_train() && (layer.has_loss() || ends);
  if (meets_truth && loss_layers_ != 0 && layer.output.size() != loss_shape_.size()) {
    return Status::bad_shape;
  }

  const plan::LayerUse use = use_of(layer);
  plan::SecureBudget budget = budget_;
  budget.add(layer, use);
  needed = is_last ? budget.total_bytes(ends) : budget.layer_bytes();
  if (needed > heap_.size()) {
    return Status::out_of_memory;
  }

  budget_ = budget;
  create_layer(layer, use);
  if (is_last) {
    settings_.flags |= ends ? Configure::kEndsNetwork : 0;
    allocate_buffers();
  }
  return Status::ok;
}

Status Network::resolve(const LayerRequest& request, plan::Layer& layer) const {
  if (is_complete()) {
    return Status::bad_order;
  }
  if (request.status != Status::ok) {
    return request.status;
  }
  const plan::Shape input = count_ == 0 ? request.input : entries().back().layer->spec().output;
  const bool follows =
      request.input_is_flat ? request.input.size() == input.size() : request.input == input;
  if (request.batch != batch_ || !follows) {
    return Status::bad_shape;
  }
  layer.learning_rate = next_rate_;
  return plan::resolve(layer, input, batch_) == nullptr ? Status::ok : Status::bad_argument;
}

plan::LayerUse Network::use_of(const plan::Layer& layer) const {
  const bool input_delta = can_train() && (count_ == 0 ? has_flag(Configure::kInputDelta)
                                                       : entries().back().layer->use().backward);
  const bool learns = can_train() && layer.is_updated() &&
                      settings_.first_layer + count_ >= settings_.first_backward_layer;
  return {batch_, can_train(), input_delta || learns, input_delta};
}

bool Network::would_end_network(const plan::Layer& last) const {
  // DarkneTZ's own messages do not say, so the last layer must.
  return is_configured_
             ? ends_network()
             : last.kind == plan::LayerKind::softmax || last.kind == plan::LayerKind::cost;
}

void Network::create_layer(const plan::Layer& layer, const plan::LayerUse& use) {
  const std::uint64_t used_before = arena_.used_bytes();
  const std::uint64_t floats = plan::parameter_layout(layer).count;
  nn::LayerSetup setup{.spec = layer,
                       .index = settings_.first_layer + count_,
                       .use = use,
                       .seed = settings_.seed,
                       .parameters = arena_.allocate(floats)};
  nn::draw_parameters(setup);
  if (use.training) {
    setup.momentum = arena_.allocate(floats);
    nn::fill(setup.momentum, floats, 0);
  }
  nn::Layer& made = nn::make_layer(setup, arena_);
  layers_.append(made);
  entries_[count_++] = {&made, setup.parameters, setup.momentum, arena_.used_bytes() - used_before};

  next_rate_ = 1;
  if (use.training && layer.has_loss()) {
    ++loss_layers_;
    loss_shape_ = layer.input;
  }
}

void Network::allocate_buffers() {
  const plan::SecureBuffers buffers = budget_.buffers(ends_network());
  const plan::Shape output = entries().back().layer->spec().output;
  const auto allocate = [this](std::uint64_t floats, plan::Shape shape) {
    return floats != 0 ? nn::Tensor::allocate(arena_, shape, batch_) : nn::Tensor{};
  };
  input_ = allocate(buffers.input, entries().front().layer->spec().input);
  output_delta_ = allocate(buffers.output_delta, output);
  truth_ = allocate(buffers.truth, ends_network() ? output : loss_shape_);
}

}  // namespace edgevp::secure

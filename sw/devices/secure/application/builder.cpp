#include "sw/devices/secure/application/builder.h"

#include <algorithm>

#include "sw/abi/job.h"
#include "sw/plan/names.h"
#include "sw/plan/shapes.h"

namespace edgevp::secure {

namespace wire = abi::secure;
using plan::LayerKind;
using wire::Configure;

namespace {

constexpr std::uint32_t kStandIns = 2;

bool is_within(std::uint32_t count, std::uint32_t most) {
  return count != 0 && count <= most;
}

}  // namespace

Status Builder::check(const wire::MakeNetwork& fields) {
  return is_within(fields.layers, plan::kMaxLayers - kStandIns) &&
                 is_within(fields.batch, plan::kMaxBatch)
             ? Status::ok
             : Status::bad_argument;
}

Status Builder::check(const wire::MakeGraph& fields) {
  if (fields.version != abi::job::kVersion ||
      (fields.flags & ~(Configure::kTraining | Configure::kMarkLayers)) != 0) {
    return Status::unsupported;
  }
  return is_within(fields.layers, plan::kMaxLayers) && is_within(fields.batch, plan::kMaxBatch) &&
                 plan::within_element_limit(
                     {fields.channels, fields.height, fields.width, fields.batch}) &&
                 std::min({fields.channels, fields.height, fields.width}) != 0 &&
                 plan::is_named(static_cast<plan::Optimizer>(fields.optimizer))
             ? Status::ok
             : Status::bad_argument;
}

Builder::Builder(const wire::MakeNetwork& fields, std::uint64_t capacity)
    : capacity_(capacity), declared_(fields.layers) {
  design_.network.batch = fields.batch;
  design_.wire = wire::Wire::darknetz;
  design_.origin = 1;
}

Builder::Builder(const wire::MakeGraph& fields, std::uint64_t capacity)
    : capacity_(capacity), declared_(fields.layers) {
  plan::Network& network = design_.network;
  network.batch = fields.batch;
  network.input = {fields.channels, fields.height, fields.width};
  network.mixes_samples = fields.mixes_samples;
  network.schedule.optimizer = static_cast<plan::Optimizer>(fields.optimizer);
  design_.training = (fields.flags & Configure::kTraining) != 0;
  design_.marks_layers = (fields.flags & Configure::kMarkLayers) != 0;
  design_.seed = fields.seed;
  design_.first_pass = fields.first_pass;
}

Status Builder::configure(const Configure& settings) {
  if (!is_chain() || added_ != 0) {
    return Status::bad_order;
  }
  if (settings.version != wire::kProtocolVersion || (settings.flags & ~Configure::kAllFlags) != 0) {
    return Status::unsupported;
  }
  if (settings.first_layer > plan::kMaxLayers - declared_) {
    return Status::bad_argument;
  }
  settings_ = settings;
  design_.training = has_flag(Configure::kTraining);
  design_.marks_layers = has_flag(Configure::kMarkLayers);
  design_.seed = settings.seed;
  design_.first_pass = settings.first_pass;
  design_.origin_index = settings.first_layer;
  return Status::ok;
}

Status Builder::set_next_rate(float multiplier) {
  if (!is_chain() || is_complete()) {
    return Status::bad_order;
  }
  if (__builtin_isfinite(multiplier) == 0) {
    return Status::bad_argument;
  }
  next_rate_ = multiplier;
  return Status::ok;
}

bool Builder::append(const plan::Layer& layer, bool is_secure) {
  plan::Network& network = design_.network;
  const std::uint32_t index = network.layer_count++;
  network.layers[index] = layer;
  design_.part[index] = is_secure;
  return plan::resolve(network, index) == nullptr;
}

Status Builder::add_to_chain(const LayerRequest& request) {
  if (!is_chain() || is_complete()) {
    return Status::bad_order;
  }
  const std::uint32_t kept = design_.network.layer_count;
  return conclude(request.status == Status::ok ? append_to_chain(request) : request.status, kept);
}

Status Builder::append_to_chain(const LayerRequest& request) {
  const plan::Network& network = design_.network;
  const plan::Shape input = added_ == 0 ? request.input : network.layers[added_].output;
  const bool follows =
      request.input_is_flat ? request.input.size() == input.size() : request.input == input;
  if (request.batch != network.batch || !follows) {
    return Status::bad_shape;
  }
  const bool input_delta = has_flag(Configure::kInputDelta);
  if (added_ == 0 && !append({.kind = LayerKind::parameter,
                              .output = input,
                              .frozen = input_delta ? 0 : plan::kAllFrozen},
                             false)) {
    return Status::bad_argument;
  }
  plan::Layer layer = request.layer;
  layer.learning_rate = next_rate_;
  layer.stop_backward =
      !input_delta && settings_.first_layer + added_ < settings_.first_backward_layer;
  if (!append(layer, true)) {
    return Status::bad_argument;
  }

  // DarkneTZ's own messages do not say whether the run ends the network, so its last layer must.
  const bool is_last = added_ + 1 == declared_;
  const bool ends = is_last && (settings_.version != 0 ? has_flag(Configure::kEndsNetwork)
                                                       : layer.kind == LayerKind::softmax ||
                                                             layer.kind == LayerKind::cost);
  const auto meets_other_truth = [&](const plan::Layer& earlier) {
    return earlier.has_loss() &&
           earlier.output.size() != network.used_layers().back().output.size();
  };
  if (design_.training && (layer.has_loss() || ends) &&
      std::ranges::any_of(network.used_layers(), meets_other_truth)) {
    return Status::bad_shape;
  }
  if (is_last && !ends) {
    append({.kind = LayerKind::cost}, false);
  }
  return Status::ok;
}

Status Builder::add_to_graph(const Request& request) {
  if (is_chain() || is_complete()) {
    return Status::bad_order;
  }
  plan::Layer layer;
  if (const Status status = read_graph_layer(request, layer); status != Status::ok) {
    return status;
  }
  const bool is_valid = append(layer, request.read<wire::AddLayer>().is_secure != 0);
  return conclude(!is_valid                 ? Status::bad_argument
                  : added_ + 1 == declared_ ? check_graph()
                                            : Status::ok,
                  added_);
}

Status Builder::check_graph() {
  plan::Network& network = design_.network;
  return design_.part.none() || plan::resolve(network) ||
                 (design_.training && plan::check_trainable(network)) ||
                 wire::check_part(network, design_.part)
             ? Status::bad_shape
             : Status::ok;
}

Status Builder::conclude(Status status, std::uint32_t kept) {
  plan::Network& network = design_.network;
  if (status == Status::ok) {
    const std::uint32_t index = design_.origin + added_;
    const std::uint64_t own =
        design_.part[index] ? wire::layer_need(network, index, design_.training).total() : 0;
    need_ = added_ + 1 == declared_
                ? wire::part_need(network, design_.part, design_.training, design_.wire)
                : wire::PartNeed{.layers = layer_bytes_ + own};
    status = need_.total() <= capacity_ ? Status::ok : Status::out_of_memory;
  }
  if (status == Status::ok) {
    ++added_;
    layer_bytes_ = need_.layers;
    next_rate_ = 1;
  }
  while (status != Status::ok && network.layer_count > kept) {
    design_.part[--network.layer_count] = false;
  }
  return status;
}

}  // namespace edgevp::secure

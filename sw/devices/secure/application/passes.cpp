#include "sw/devices/secure/application/passes.h"

#include <algorithm>

#include "sw/nn/kernels/copy.h"

namespace edgevp::secure {

namespace wire = abi::secure;
using wire::TensorName;

namespace {

constexpr std::size_t kTensorBuffer = sizeof(TensorName);

std::uint32_t subject_of(const TensorName& name) {
  return 3 * name.layer + name.kind;
}

bool is_valid(const TensorName& name) {
  return name.kind <= TensorName::truth && name.layer <= plan::kNetworkInput;
}

void add_fragment(const Request& request, const Fragment& fragment, float* sums) {
  constexpr std::size_t kPiece = 1024;
  float piece[kPiece + plan::kBlockSlack / sizeof(float)]{};
  for (std::size_t from = 0; from < fragment.bytes; from += kPiece * sizeof(float)) {
    const std::size_t bytes = std::min(kPiece * sizeof(float), fragment.bytes - from);
    request.read_buffer(piece, kTensorBuffer, bytes, from);
    nn::add_to(sums + from / sizeof(float), piece, bytes / sizeof(float));
  }
}

}  // namespace

void Passes::mark_handover(nn::Phase phase, std::uint32_t layer) {
  marker_.mark(phase, static_cast<int>(network_.design().whole_index(layer)), true);
}

bool Passes::can_start(bool training) const {
  return !training || (network_.can_train() && (network_.loss_layers() == 0 || has_truth_));
}

void Passes::start_pass(bool training, std::uint32_t samples) {
  progress_ = {};
  samples_ = samples;
  pass_ = {.training = training,
           .index = network_.design().first_pass + training_passes_,
           .truth = training ? network_.truth() : nn::Tensor{}};
  training_passes_ += training ? 1 : 0;
  marker_.set_stage(training ? abi::monitor::Stage::train : abi::monitor::Stage::evaluate);
}

void Passes::step_forward() {
  const plan::LayerRange layers = network_.runs()[progress_.forward++].layers;
  progress_.received.reset();
  network_.graph().forward(layers, pass_);
  mark_handover(nn::Phase::forward, layers.end - 1);
  if (pass_.training && has_output()) {
    network_.graph().clear_crossing_deltas();
  }
}

const wire::Run* Passes::next_backward() const {
  return has_output() && pass_.training && progress_.backward < progress_.forward
             ? &network_.runs()[progress_.forward - 1 - progress_.backward]
             : nullptr;
}

void Passes::step_backward() {
  const plan::LayerRange layers = next_backward()->layers;
  ++progress_.backward;
  progress_.received.reset();
  network_.graph().backward(layers, pass_);
  mark_handover(nn::Phase::backward, layers.first);
}

Status Passes::find_incoming(const TensorName& name, nn::Tensor& tensor) const {
  if (name.kind == TensorName::truth) {
    tensor = network_.truth();
    return tensor ? Status::ok : Status::bad_order;
  }
  const std::span runs = network_.runs();
  const nn::Graph& graph = network_.graph();
  const bool is_delta = name.kind == TensorName::delta;
  const auto takes = [&](const wire::Run& run) {
    return is_delta ? run.deltas_in[name.layer] : run.inputs[name.layer];
  };
  if (std::ranges::none_of(runs, takes)) {
    return Status::not_permitted;
  }
  tensor = is_delta ? graph.delta(name.layer) : graph.output(name.layer);
  const bool is_due =
      is_delta ? next_backward() != nullptr && takes(*next_backward())
               : takes(runs.front()) || (!has_output() && takes(runs[progress_.forward]));
  return is_due ? Status::ok : Status::bad_order;
}

Status Passes::put_tensor(Request& request) {
  const auto name = request.read<TensorName>();
  nn::Tensor tensor;
  Status status = is_chain()       ? Status::bad_order
                  : is_valid(name) ? find_incoming(name, tensor)
                                   : Status::bad_argument;
  const Fragment fragment = Fragment::incoming(request, request.buffer_bytes(kTensorBuffer));
  if (status == Status::ok) {
    status =
        fragment.total == tensor.bytes()
            ? transfer_.admit(request.command(), fragment, wire::kLargeBuffer, subject_of(name))
            : Status::bad_length;
  }
  if (status != Status::ok) {
    return status;
  }

  float* const place = tensor.data + fragment.offset / sizeof(float);
  if (name.kind == TensorName::delta) {
    add_fragment(request, fragment, place);
  } else {
    request.read_buffer(place, kTensorBuffer, fragment.bytes);
  }
  if (name.kind == TensorName::truth) {
    has_truth_ = fragment.is_last();
    return Status::ok;
  }
  if (name.kind == TensorName::output && progress_.forward != 0 &&
      network_.runs().front().inputs[name.layer]) {
    forget_pass();
  }
  progress_.received[name.layer] = fragment.is_last();
  return Status::ok;
}

Status Passes::find_outgoing(const TensorName& name, nn::Tensor& tensor) const {
  const std::span runs = network_.runs();
  const nn::Graph& graph = network_.graph();
  const bool is_delta = name.kind == TensorName::delta;
  const auto gives = [&](const wire::Run& run) {
    return is_delta ? run.deltas_out[name.layer] : run.outputs[name.layer];
  };
  if (name.kind == TensorName::truth || std::ranges::none_of(runs, gives)) {
    return Status::not_permitted;
  }
  tensor = is_delta ? graph.delta(name.layer) : graph.output(name.layer);
  const bool is_due =
      is_delta
          ? progress_.backward != 0 && gives(runs[runs.size() - progress_.backward])
          : progress_.backward == 0 && std::ranges::any_of(runs.first(progress_.forward), gives);
  return is_due ? Status::ok : Status::bad_order;
}

Status Passes::get_tensor(Request& request) {
  const auto name = request.read<TensorName>();
  nn::Tensor tensor;
  Status status = is_chain()       ? Status::bad_order
                  : is_valid(name) ? find_outgoing(name, tensor)
                                   : Status::bad_argument;
  const Fragment fragment = Fragment::outgoing(request, request.total(), wire::kLargeBuffer);
  if (status == Status::ok) {
    status =
        fragment.total == tensor.bytes()
            ? transfer_.admit(request.command(), fragment, wire::kLargeBuffer, subject_of(name))
            : Status::bad_length;
  }
  if (status != Status::ok) {
    return status;
  }

  request.write_buffer(kTensorBuffer, tensor.data + fragment.offset / sizeof(float),
                       fragment.bytes);
  if (name.kind == TensorName::delta && fragment.is_last() && next_backward() != nullptr) {
    nn::fill(tensor.data, tensor.size(), 0);
  }
  return Status::ok;
}

Status Passes::run_forward(Request& request) {
  const auto fields = request.read<wire::RunLayers>();
  const std::span runs = network_.runs();
  const bool starts = fields.first_layer == runs.front().layers.first;
  if (is_chain() || (!starts && has_output())) {
    return Status::bad_order;
  }
  const wire::Run& run = runs[starts ? 0 : progress_.forward];
  const bool training = fields.train != 0;
  if (fields.first_layer != run.layers.first || (run.inputs & ~progress_.received).any() ||
      !(starts ? can_start(training) : training == pass_.training)) {
    return Status::bad_order;
  }
  if (starts) {
    start_pass(training, network_.design().network.batch);
  }
  step_forward();
  return Status::ok;
}

Status Passes::run_backward(Request& request) {
  const wire::Run* const run = next_backward();
  if (is_chain() || run == nullptr ||
      request.read<wire::RunLayers>().first_layer != run->layers.first ||
      (run->deltas_in & ~progress_.received).any()) {
    return Status::bad_order;
  }
  step_backward();
  return Status::ok;
}

Status Passes::update(Request& request) {
  if (!network_.can_train()) {
    return Status::bad_order;
  }
  const auto fields = request.read<wire::Update>();
  const plan::Optimizer optimizer = network_.design().network.schedule.optimizer;
  const bool is_adam = plan::state_arrays(optimizer) > 1;
  if (fields.samples <= 0 ||
      __builtin_isfinite(fields.learning_rate + fields.momentum + fields.decay) == 0 ||
      (is_adam && (fields.step <= 0 || __builtin_isfinite(fields.b2 + fields.eps) == 0))) {
    return Status::bad_argument;
  }
  marker_.set_stage(abi::monitor::Stage::train);
  network_.graph().update({.step = static_cast<std::uint32_t>(fields.step),
                           .rate = fields.learning_rate,
                           .momentum = fields.momentum,
                           .decay = fields.decay,
                           .samples = static_cast<std::uint32_t>(fields.samples),
                           .optimizer = optimizer,
                           .square_momentum = fields.b2,
                           .epsilon = fields.eps});
  mark_handover(nn::Phase::update, network_.runs().back().layers.end - 1);
  forget_pass();
  return Status::ok;
}

}  // namespace edgevp::secure

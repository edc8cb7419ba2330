#include "sw/devices/secure/application/passes.h"

#include <cstring>

#include "sw/nn/kernels/copy.h"
#include "sw/nn/scoring.h"

namespace edgevp::secure {

namespace message = abi::secure;

namespace {

constexpr std::size_t kSecondBuffer = sizeof(message::SmallBuffer);

std::size_t sample_bytes(const nn::Tensor& tensor) {
  return sizeof(float) * tensor.shape.size();
}

bool is_whole_samples(std::uint32_t bytes, const nn::Tensor& tensor, std::uint32_t most) {
  return bytes % sample_bytes(tensor) == 0 && bytes / sample_bytes(tensor) <= most;
}

}  // namespace

nn::Tensor Passes::staging_for(const nn::Tensor& tensor) {
  return {network_.arena().scratch(tensor.size()), tensor.shape, tensor.batch, nn::Layout::nchw};
}

Status Passes::receive(const Request& request, std::size_t position, const Fragment& fragment,
                       std::uint32_t capacity, const nn::Tensor& tensor) {
  if (const Status status = transfer_.admit(request.command(), fragment, capacity);
      status != Status::ok) {
    return status;
  }
  const nn::Tensor staging = staging_for(tensor);
  request.read_buffer(staging.data + fragment.offset / sizeof(float), position, fragment.bytes);
  if (fragment.is_last()) {
    const std::size_t given = fragment.total / sizeof(float);
    nn::fill(staging.data + given, staging.size() - given, 0);
    nn::convert(staging, tensor);
  }
  return Status::ok;
}

Status Passes::admit_outgoing(Request& request, std::size_t position, const nn::Tensor& tensor,
                              Fragment& fragment) {
  std::uint32_t total = request.total() != 0 ? request.total() : request.buffer_bytes(position);
  total = total != 0 ? total : samples_ * sample_bytes(tensor);
  if (!is_whole_samples(total, tensor, samples_)) {
    return Status::bad_length;
  }
  request.set_total(total);
  fragment = Fragment::outgoing(request, total);
  return transfer_.admit(request.command(), fragment, message::kSmallBuffer);
}

void Passes::send_staged(Request& request, std::size_t position, const Fragment& fragment,
                         const nn::Tensor& tensor) {
  request.write_buffer(position, staging_for(tensor).data + fragment.offset / sizeof(float),
                       fragment.bytes);
}

void Passes::mark_handover(nn::Phase phase, const Network::Entry& entry) {
  marker_.mark(phase, static_cast<int>(entry.layer->index()), true);
}

Status Passes::receive_truth(Request& request) {
  const nn::Tensor& truth = network_.truth();
  if (!truth) {
    return Status::bad_order;
  }
  const Fragment fragment = Fragment::incoming(request, request.buffer_bytes());
  if (fragment.total != truth.bytes()) {
    return Status::bad_length;
  }
  const Status status = receive(request, 0, fragment, message::kSmallBuffer, truth);
  has_truth_ = has_truth_ || (status == Status::ok && fragment.is_last());
  return status;
}

Status Passes::forward(Request& request) {
  const nn::Tensor& input = network_.input();
  const bool training = request.read<message::Mode>(sizeof(message::LargeBuffer)).train != 0;
  if (training && (!network_.can_train() || (network_.loss_layers() != 0 && !has_truth_))) {
    return Status::bad_order;
  }
  const Fragment fragment = Fragment::incoming(request, request.buffer_bytes());
  if (training ? fragment.total != input.bytes()
               : !is_whole_samples(fragment.total, input, input.batch)) {
    return Status::bad_length;
  }
  const Status status = receive(request, 0, fragment, message::kLargeBuffer, input);
  if (status != Status::ok || !fragment.is_last()) {
    return status;
  }

  samples_ = fragment.total / sample_bytes(input);
  pass_ = {.training = training,
           .index = network_.settings().first_pass + training_passes_,
           .truth = training ? network_.truth() : nn::Tensor{}};
  training_passes_ += training ? 1 : 0;
  marker_.set_stage(training ? abi::monitor::Stage::train : abi::monitor::Stage::evaluate);
  output_ = network_.layers().forward(input, pass_);
  mark_handover(nn::Phase::forward, network_.entries().back());
  stage_ = training ? Stage::forwarded : Stage::inferred;
  return Status::ok;
}

Status Passes::send_output(Request& request) {
  if (network_.ends_network()) {
    return Status::not_permitted;
  }
  if (stage_ == Stage::idle || stage_ == Stage::backwarded) {
    return Status::bad_order;
  }
  Fragment fragment;
  const Status status = admit_outgoing(request, 0, output_, fragment);
  if (status == Status::ok) {
    if (fragment.is_first()) {
      nn::convert(output_, staging_for(output_));
    }
    send_staged(request, 0, fragment, output_);
  }
  return status;
}

Status Passes::send_top_classes(Request& request) {
  if (stage_ == Stage::idle) {
    return Status::bad_order;
  }
  Fragment fragment;
  const Status status = admit_outgoing(request, 0, output_, fragment);
  if (status != Status::ok) {
    return status;
  }
  if (fragment.is_first()) {
    // The classes take the first words of the area; going backwards, none is lost before its turn.
    const nn::Tensor one_hot = staging_for(output_);
    auto* classes = reinterpret_cast<std::uint32_t*>(one_hot.data);
    nn::top_classes(output_, classes);
    for (std::uint32_t sample = one_hot.batch; sample-- > 0;) {
      const std::uint32_t best = classes[sample];
      std::memset(&one_hot.at(sample, 0), 0, sample_bytes(one_hot));
      one_hot.at(sample, best) = 1;
    }
  }
  send_staged(request, 0, fragment, output_);
  return Status::ok;
}

Status Passes::receive_delta(Request& request) {
  if (network_.ends_network()) {
    return Status::not_permitted;
  }
  const nn::Tensor& delta = network_.output_delta();
  if (!delta || (stage_ != Stage::forwarded && stage_ != Stage::has_delta)) {
    return Status::bad_order;
  }
  // The first buffer may bring the output back, but the run has its own.
  const std::uint32_t output_bytes = request.buffer_bytes();
  const Fragment fragment = Fragment::incoming(request, request.buffer_bytes(kSecondBuffer));
  if (fragment.total != delta.bytes() || (output_bytes != 0 && output_bytes != fragment.bytes)) {
    return Status::bad_length;
  }
  const Status status = receive(request, kSecondBuffer, fragment, message::kSmallBuffer, delta);
  if (status == Status::ok && fragment.is_last()) {
    stage_ = Stage::has_delta;
  }
  return status;
}

Status Passes::backward(Request& request) {
  const bool has_delta = stage_ == Stage::has_delta;
  if (!has_delta && (stage_ != Stage::forwarded || network_.loss_layers() == 0)) {
    return Status::bad_order;
  }
  // The message may bring the input again, but the run has its own.
  if (const Fragment fragment = Fragment::incoming(request, request.buffer_bytes());
      fragment.total != 0) {
    if (fragment.total != network_.input().bytes()) {
      return Status::bad_length;
    }
    const Status status = transfer_.admit(request.command(), fragment, message::kSmallBuffer);
    if (status != Status::ok || !fragment.is_last()) {
      return status;
    }
  }
  input_delta_ = network_.layers().backward(
      network_.input(), has_delta ? network_.output_delta() : nn::Tensor{}, pass_);
  mark_handover(nn::Phase::backward, network_.entries().front());
  stage_ = Stage::backwarded;
  return Status::ok;
}

Status Passes::send_input_delta(Request& request) {
  if (stage_ != Stage::backwarded || !input_delta_) {
    return Status::bad_order;
  }
  const bool wants_input = request.buffer_bytes() != 0;
  Fragment fragment;
  const Status status = admit_outgoing(request, kSecondBuffer, input_delta_, fragment);
  if (status != Status::ok) {
    return status;
  }
  if (fragment.is_first()) {
    nn::convert(input_delta_, staging_for(input_delta_));
  }
  send_staged(request, kSecondBuffer, fragment, input_delta_);

  if (wants_input) {
    const nn::Tensor& input = network_.input();
    float values[message::kSmallBuffer / sizeof(float)];
    for (std::size_t at = 0; at < fragment.bytes / sizeof(float); ++at) {
      const std::size_t index = fragment.offset / sizeof(float) + at;
      values[at] = input.at(index / input.shape.size(), index % input.shape.size());
    }
    request.write_buffer(0, values, fragment.bytes);
  }
  return Status::ok;
}

Status Passes::update(Request& request) {
  if (!network_.can_train()) {
    return Status::bad_order;
  }
  const auto fields = request.read<message::Update>();
  if (fields.samples <= 0 ||
      __builtin_isfinite(fields.learning_rate + fields.momentum + fields.decay) == 0) {
    return Status::bad_argument;
  }
  marker_.set_stage(abi::monitor::Stage::train);
  network_.layers().update({.step = static_cast<std::uint32_t>(fields.step),
                            .rate = fields.learning_rate,
                            .momentum = fields.momentum,
                            .decay = fields.decay,
                            .samples = static_cast<std::uint32_t>(fields.samples)});
  mark_handover(nn::Phase::update, network_.entries().back());
  forget_pass();
  return Status::ok;
}

}  // namespace edgevp::secure

// The commands of Passes that carry tensors as DarkneTZ does.

#include <cstring>

#include "sw/devices/secure/application/passes.h"
#include "sw/nn/kernels/copy.h"
#include "sw/nn/scoring.h"

namespace edgevp::secure {

namespace message = abi::secure;

namespace {

/// The stand-in that gives the run its input.
constexpr std::uint32_t kInput = 0;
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

Status Passes::receive_truth(Request& request) {
  const nn::Tensor& truth = network_.truth();
  if (!is_chain() || !truth) {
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
  const bool training = request.read<message::Mode>(sizeof(message::LargeBuffer)).train != 0;
  if (!is_chain() || !can_start(training)) {
    return Status::bad_order;
  }
  const nn::Tensor input = network_.graph().output(kInput);
  const Fragment fragment = Fragment::incoming(request, request.buffer_bytes());
  if (training ? fragment.total != input.bytes()
               : !is_whole_samples(fragment.total, input, input.batch)) {
    return Status::bad_length;
  }
  const Status status = receive(request, 0, fragment, message::kLargeBuffer, input);
  if (status != Status::ok || !fragment.is_last()) {
    return status;
  }

  start_pass(training, fragment.total / sample_bytes(input));
  step_forward();
  return Status::ok;
}

Status Passes::send_output(Request& request) {
  if (network_.ends_network()) {
    return Status::not_permitted;
  }
  if (!is_chain() || !has_output() || progress_.backward != 0) {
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
  if (!has_output() || !(is_chain() || network_.ends_network())) {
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
  const std::uint32_t last = network_.runs().back().layers.end - 1;
  const nn::Tensor delta = network_.graph().delta(last);
  if (!is_chain() || !delta || next_backward() == nullptr) {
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
    progress_.received[last] = true;
  }
  return status;
}

Status Passes::backward(Request& request) {
  if (!is_chain() || next_backward() == nullptr ||
      (progress_.received.none() && network_.loss_layers() == 0)) {
    return Status::bad_order;
  }
  // The message may bring the input again, but the run has its own.
  if (const Fragment fragment = Fragment::incoming(request, request.buffer_bytes());
      fragment.total != 0) {
    if (fragment.total != network_.graph().output(kInput).bytes()) {
      return Status::bad_length;
    }
    const Status status = transfer_.admit(request.command(), fragment, message::kSmallBuffer);
    if (status != Status::ok || !fragment.is_last()) {
      return status;
    }
  }
  step_backward();
  return Status::ok;
}

Status Passes::send_input_delta(Request& request) {
  const nn::Tensor delta = network_.graph().delta(kInput);
  if (!is_chain() || progress_.backward == 0 || !delta) {
    return Status::bad_order;
  }
  const bool wants_input = request.buffer_bytes() != 0;
  Fragment fragment;
  const Status status = admit_outgoing(request, kSecondBuffer, delta, fragment);
  if (status != Status::ok) {
    return status;
  }
  if (fragment.is_first()) {
    nn::convert(delta, staging_for(delta));
  }
  send_staged(request, kSecondBuffer, fragment, delta);

  if (wants_input) {
    const nn::Tensor input = network_.graph().output(kInput);
    float values[message::kSmallBuffer / sizeof(float)];
    for (std::size_t at = 0; at < fragment.bytes / sizeof(float); ++at) {
      const std::size_t index = fragment.offset / sizeof(float) + at;
      values[at] = input.at(index / input.shape.size(), index % input.shape.size());
    }
    request.write_buffer(0, values, fragment.bytes);
  }
  return Status::ok;
}

}  // namespace edgevp::secure

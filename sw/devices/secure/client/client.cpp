#include "sw/devices/secure/client/client.h"

#include <algorithm>

#include "sw/devices/secure/abi/sealed.h"
#include "sw/plan/names.h"

namespace edgevp::tee_client {
namespace {

namespace wire = abi::secure;

constexpr std::size_t kLengthBytes = sizeof(std::uint32_t);
constexpr std::size_t kAfterSmallBuffer = sizeof(wire::SmallBuffer);
constexpr std::size_t kAfterLargeBuffer = sizeof(wire::LargeBuffer);

constexpr auto kNothingComesBack = [](std::size_t /*offset*/, std::size_t /*bytes*/) {};

constexpr std::int32_t slot(std::uint32_t value) {
  return static_cast<std::int32_t>(value);
}

}  // namespace

void Client::put_name(std::size_t position, std::string_view name) {
  put(position, static_cast<std::uint32_t>(name.empty() ? 0 : name.size() + 1));
  std::uint8_t* const text = message_.payload + position + kLengthBytes;
  *std::ranges::copy(name, text).out = '\0';
}

void Client::put_buffer(std::size_t position, std::span<const std::byte> whole, std::size_t offset,
                        std::size_t bytes) {
  put(position, static_cast<std::uint32_t>(whole.empty() ? 0 : bytes));
  if (!whole.empty()) {
    std::memcpy(message_.payload + position + kLengthBytes, whole.data() + offset, bytes);
  }
}

void Client::take_buffer(std::size_t position, std::span<std::byte> whole, std::size_t offset,
                         std::size_t bytes) const {
  if (!whole.empty()) {
    std::memcpy(whole.data() + offset, message_.payload + position + kLengthBytes, bytes);
  }
}

Status Client::call(Command command, std::uint32_t offset, std::uint32_t total) {
  message_.header = {static_cast<std::uint32_t>(command), offset, total, 0};
  return transport_(message_);
}

template <typename Before, typename After>
Status Client::in_fragments(Command command, std::size_t total, std::size_t capacity, Before before,
                            After after) {
  if (total > UINT32_MAX) {
    return Status::bad_length;
  }
  std::size_t offset = 0;
  do {
    const std::size_t bytes = std::min(capacity, total - offset);
    before(offset, bytes);
    if (const Status status = call(command, offset, total); status != Status::ok) {
      return status;
    }
    after(offset, bytes);
    offset += bytes;
  } while (offset < total);
  return Status::ok;
}

Status Client::make_layer(const plan::Layer& layer, std::uint32_t batch) {
  if (layer.learning_rate != 1) {
    if (const Status status = send(Command::layer_rate, wire::LayerRate{layer.learning_rate});
        status != Status::ok) {
      return status;
    }
  }
  const std::int32_t n = slot(batch);
  const std::int32_t h = slot(layer.input.height);
  const std::int32_t w = slot(layer.input.width);
  const std::int32_t c = slot(layer.input.channels);
  const std::int32_t inputs = slot(layer.input.size());
  switch (layer.kind) {
    case plan::LayerKind::convolutional:
      return send(
          Command::make_conv,
          wire::MakeConv{n, h, w, c, slot(layer.filters), slot(layer.groups), slot(layer.size),
                         slot(layer.stride), slot(layer.padding), layer.batch_normalize ? 1 : 0},
          plan::name_of(layer.activation));
    case plan::LayerKind::connected:
      return send(
          Command::make_connected,
          wire::MakeConnected{n, inputs, slot(layer.filters), layer.batch_normalize ? 1 : 0},
          plan::name_of(layer.activation));
    case plan::LayerKind::maxpool:
      return send(Command::make_max, wire::MakeMax{n, h, w, c, slot(layer.size), slot(layer.stride),
                                                   slot(layer.padding)});
    case plan::LayerKind::avgpool:
      return send(Command::make_avg, wire::MakeAvg{n, h, w, c});
    case plan::LayerKind::dropout:
      return send(Command::make_drop, wire::MakeDrop{n, inputs, w, h, c, layer.probability});
    case plan::LayerKind::softmax:
      return send(Command::make_softmax,
                  wire::MakeSoftmax{n, inputs, slot(layer.groups), w, h, c, 0,
                                    layer.no_loss ? 1 : 0, layer.temperature});
    case plan::LayerKind::cost:
      return send(Command::make_cost, wire::MakeCost{n, inputs, layer.cost_scale},
                  plan::name_of(layer.cost));
    default:
      return Status::unsupported;
  }
}

Status Client::load(const Array& array, std::span<const std::byte> bytes, bool transposed) {
  put(kAfterLargeBuffer,
      wire::TransWei{slot(array.floats), slot(array.layer), transposed ? 1 : 0, array.letter});
  return in_fragments(
      Command::trans_wei, bytes.size(), wire::kLargeBuffer,
      [&](std::size_t offset, std::size_t count) { put_buffer(0, bytes, offset, count); },
      kNothingComesBack);
}

Status Client::load_plain(const Array& array, const float* values, bool transposed) {
  const std::span bytes = std::as_bytes(std::span(values, array.floats));
  const Status status = load(array, bytes, transposed);
  std::memset(message_.payload + kLengthBytes, 0,
              std::min<std::size_t>(bytes.size(), wire::kLargeBuffer));
  return status;
}

Status Client::load_sealed(const Array& array, const std::byte* chunks) {
  return load(array, {chunks, abi::sealed::bytes_for(array.floats)}, false);
}

Status Client::save_sealed(const Array& array, std::byte* chunks) {
  const std::span whole(chunks, abi::sealed::bytes_for(array.floats));
  return in_fragments(
      Command::save_wei, whole.size(), wire::kSmallBuffer,
      [&](std::size_t, std::size_t) {
        put(0, wire::SaveWei{slot(array.floats), slot(array.layer), array.letter});
      },
      [&](std::size_t offset, std::size_t bytes) { take_buffer(0, whole, offset, bytes); });
}

Status Client::send_truth(ConstFloats truth) {
  return in_fragments(
      Command::net_truth, truth.size_bytes(), wire::kSmallBuffer,
      [&](std::size_t offset, std::size_t bytes) { put_buffer(0, as_bytes(truth), offset, bytes); },
      kNothingComesBack);
}

Status Client::forward(ConstFloats input, bool training) {
  put(kAfterLargeBuffer, wire::Mode{training ? 1 : 0});
  return in_fragments(
      Command::forward, input.size_bytes(), wire::kLargeBuffer,
      [&](std::size_t offset, std::size_t bytes) { put_buffer(0, as_bytes(input), offset, bytes); },
      kNothingComesBack);
}

Status Client::fetch(Command command, Floats tensor) {
  return in_fragments(
      command, tensor.size_bytes(), wire::kSmallBuffer,
      [&](std::size_t, std::size_t bytes) { put(0, static_cast<std::uint32_t>(bytes)); },
      [&](std::size_t offset, std::size_t bytes) {
        take_buffer(0, as_writable_bytes(tensor), offset, bytes);
      });
}

Status Client::send_delta(ConstFloats delta, ConstFloats output) {
  return in_fragments(
      Command::backward_back, delta.size_bytes(), wire::kSmallBuffer,
      [&](std::size_t offset, std::size_t bytes) {
        put_buffer(0, as_bytes(output), offset, bytes);
        put_buffer(kAfterSmallBuffer, as_bytes(delta), offset, bytes);
      },
      kNothingComesBack);
}

Status Client::backward(ConstFloats input) {
  put(kAfterSmallBuffer, wire::Mode{1});
  return in_fragments(
      Command::backward, input.size_bytes(), wire::kSmallBuffer,
      [&](std::size_t offset, std::size_t bytes) { put_buffer(0, as_bytes(input), offset, bytes); },
      kNothingComesBack);
}

Status Client::fetch_input_delta(Floats delta, Floats input) {
  return in_fragments(
      Command::backward_add, delta.size_bytes(), wire::kSmallBuffer,
      [&](std::size_t, std::size_t bytes) {
        put(0, static_cast<std::uint32_t>(input.empty() ? 0 : bytes));
        put(kAfterSmallBuffer, static_cast<std::uint32_t>(bytes));
      },
      [&](std::size_t offset, std::size_t bytes) {
        take_buffer(0, as_writable_bytes(input), offset, bytes);
        take_buffer(kAfterSmallBuffer, as_writable_bytes(delta), offset, bytes);
      });
}

Status Client::add_error(std::uint32_t samples, ConstFloats scales) {
  put(0, wire::AddError{samples});
  return in_fragments(
      Command::add_error, scales.size_bytes(), wire::kSmallBuffer,
      [&](std::size_t offset, std::size_t bytes) {
        put_buffer(sizeof(wire::AddError), as_bytes(scales), offset, bytes);
      },
      kNothingComesBack);
}

Status Client::add_layer(const plan::Layer& layer, bool is_secure) {
  put(0, wire::AddLayer{is_secure ? 1U : 0U});
  put_buffer(sizeof(wire::AddLayer), std::as_bytes(std::span(&layer, 1)), 0, sizeof layer);
  return call(Command::add_layer);
}

Status Client::put_tensor(const wire::TensorName& name, ConstFloats tensor) {
  put(0, name);
  return in_fragments(
      Command::put_tensor, tensor.size_bytes(), wire::kLargeBuffer,
      [&](std::size_t offset, std::size_t bytes) {
        put_buffer(sizeof name, as_bytes(tensor), offset, bytes);
      },
      kNothingComesBack);
}

Status Client::get_tensor(const wire::TensorName& name, Floats tensor, Take take) {
  const auto* const values =
      reinterpret_cast<const float*>(message_.payload + sizeof name + kLengthBytes);
  return in_fragments(
      Command::get_tensor, tensor.size_bytes(), wire::kLargeBuffer,
      [&](std::size_t, std::size_t) { put(0, name); },
      [&](std::size_t offset, std::size_t bytes) {
        take(tensor.data() + offset / sizeof(float), values, bytes / sizeof(float));
      });
}

}  // namespace edgevp::tee_client

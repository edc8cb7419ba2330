#include "sw/devices/secure/application/layer_request.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string_view>

#include "sw/plan/names.h"

namespace edgevp::secure {
namespace {

namespace message = abi::secure;
using plan::LayerKind;

/// A negative number becomes one that plan::resolve refuses as too large.
constexpr std::uint32_t as_count(std::int32_t value) {
  return static_cast<std::uint32_t>(value);
}

template <typename Fields>
LayerRequest image_layer(LayerKind kind, const Fields& fields) {
  return {.layer = {.kind = kind},
          .batch = as_count(fields.batch),
          .input = {as_count(fields.channels), as_count(fields.height), as_count(fields.width)}};
}

template <typename Fields>
LayerRequest flat_layer(LayerKind kind, const Fields& fields) {
  return {.layer = {.kind = kind},
          .batch = as_count(fields.batch),
          .input = {as_count(fields.inputs), 1, 1},
          .input_is_flat = true};
}

/// Darknet gives these layers a width, height and channels only if the layer before has them.
template <typename Fields>
LayerRequest elementwise_layer(LayerKind kind, const Fields& fields) {
  LayerRequest result = image_layer(kind, fields);
  return result.input.size() == as_count(fields.inputs) ? result : flat_layer(kind, fields);
}

/// A name ends at a NUL within the buffer's length.
template <typename Enum>
Status read_name(const Request& request, std::size_t position, Enum& value) {
  const std::uint32_t bytes = request.buffer_bytes(position);
  if (bytes > message::kSmallBuffer) {
    return Status::bad_length;
  }
  char text[16];
  const std::size_t copied = std::min<std::size_t>(bytes, sizeof text);
  request.read_buffer(text, position, copied);
  const char* end = std::find(text, text + copied, '\0');
  const std::optional<Enum> named = plan::from_name<Enum>(std::string_view(text, end - text));
  if (end == text + copied || !named) {
    return Status::bad_argument;
  }
  value = *named;
  return Status::ok;
}

LayerRequest read_convolutional(const Request& request) {
  const auto fields = request.read<message::MakeConv>();
  LayerRequest result = image_layer(LayerKind::convolutional, fields);
  result.layer.filters = as_count(fields.filters);
  result.layer.groups = as_count(fields.groups);
  result.layer.size = as_count(fields.size);
  result.layer.stride = as_count(fields.stride);
  result.layer.padding = as_count(fields.padding);
  result.layer.batch_normalize = fields.batch_normalize != 0;
  result.status = fields.binary != 0 || fields.xnor != 0
                      ? Status::unsupported
                      : read_name(request, sizeof fields, result.layer.activation);
  return result;
}

LayerRequest read_connected(const Request& request) {
  const auto fields = request.read<message::MakeConnected>();
  LayerRequest result = flat_layer(LayerKind::connected, fields);
  result.layer.filters = as_count(fields.outputs);
  result.layer.batch_normalize = fields.batch_normalize != 0;
  result.status = read_name(request, sizeof fields, result.layer.activation);
  return result;
}

LayerRequest read_maxpool(const Request& request) {
  const auto fields = request.read<message::MakeMax>();
  LayerRequest result = image_layer(LayerKind::maxpool, fields);
  result.layer.size = as_count(fields.size);
  result.layer.stride = as_count(fields.stride);
  result.layer.padding = as_count(fields.padding);
  return result;
}

LayerRequest read_dropout(const Request& request) {
  const auto fields = request.read<message::MakeDrop>();
  LayerRequest result = elementwise_layer(LayerKind::dropout, fields);
  result.layer.probability = fields.probability;
  return result;
}

LayerRequest read_softmax(const Request& request) {
  const auto fields = request.read<message::MakeSoftmax>();
  LayerRequest result = elementwise_layer(LayerKind::softmax, fields);
  result.layer.groups = as_count(fields.groups);
  result.layer.no_loss = fields.no_loss != 0;
  result.layer.temperature = fields.temperature;
  return result;
}

LayerRequest read_cost(const Request& request) {
  const auto fields = request.read<message::MakeCost>();
  LayerRequest result = flat_layer(LayerKind::cost, fields);
  result.layer.cost_scale = fields.scale;
  result.status = __builtin_isfinite(fields.scale) == 0
                      ? Status::bad_argument
                      : read_name(request, sizeof fields, result.layer.cost);
  return result;
}

}  // namespace

std::optional<LayerRequest> read_layer_request(const Request& request) {
  switch (request.command()) {
    case Command::make_conv:
      return read_convolutional(request);
    case Command::make_connected:
      return read_connected(request);
    case Command::make_max:
      return read_maxpool(request);
    case Command::make_avg:
      return image_layer(LayerKind::avgpool, request.read<message::MakeAvg>());
    case Command::make_drop:
      return read_dropout(request);
    case Command::make_softmax:
      return read_softmax(request);
    case Command::make_cost:
      return read_cost(request);
    default:
      return std::nullopt;
  }
}

Status read_graph_layer(const Request& request, plan::Layer& layer) {
  using plan::Layer;
  constexpr std::size_t kBuffer = sizeof(message::AddLayer);
  static_assert(sizeof layer <= message::kSmallBuffer);
  if (request.buffer_bytes(kBuffer) != sizeof layer) {
    return Status::bad_length;
  }
  std::uint8_t bytes[sizeof layer];
  request.read_buffer(bytes, kBuffer, sizeof bytes);

  // A bool must be 0 or 1 before it is read as one. Those of a layer lie side by side.
  bool is_valid =
      std::all_of(bytes + offsetof(Layer, batch_normalize), bytes + offsetof(Layer, input),
                  [](std::uint8_t byte) { return byte <= 1; });
  for (std::size_t tie = 0; tie < layer.ties.size(); ++tie) {
    is_valid &=
        bytes[offsetof(Layer, ties) + tie * sizeof(plan::Tie) + offsetof(plan::Tie, is_set)] <= 1;
  }
  static_assert(offsetof(Layer, flips) + 1 == offsetof(Layer, input), "no padding to check");
  if (!is_valid) {
    return Status::bad_argument;
  }
  std::memcpy(&layer, bytes, sizeof layer);
  return Status::ok;
}

}  // namespace edgevp::secure

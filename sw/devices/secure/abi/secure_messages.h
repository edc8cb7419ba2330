/// The messages between the normal world and the secure application. Commands 1 to 20 have the ids,
/// layouts and slot orders of DarkneTZ's protocol; docs/secure-protocol.md defines the rest.
#pragma once

#include <array>
#include <cstdint>

namespace edgevp::abi::secure {

inline constexpr std::uint32_t kProtocolVersion = 1;

enum class Command : std::uint32_t {
  make_network = 1,
  workspace_network = 2,
  make_conv = 3,
  make_max = 4,
  make_drop = 5,
  make_connected = 6,
  make_softmax = 7,
  make_cost = 8,
  forward = 9,
  backward = 10,
  backward_add = 11,
  update = 12,
  net_truth = 13,
  calc_loss = 14,
  trans_wei = 15,
  output_return = 16,
  save_wei = 17,
  forward_back = 18,
  backward_back = 19,
  backward_back_add = 20,
  make_avg = 21,

  reset = 32,
  configure = 33,
  layer_rate = 34,
  take_cost = 35,
  report_loss = 36,
  add_error = 37,
  report_rmse = 38,

  make_graph = 39,
  add_layer = 40,
  put_tensor = 41,
  get_tensor = 42,
  run_forward = 43,
  run_backward = 44,
};

/// Set in the id of an answer.
inline constexpr std::uint32_t kResponse = 1U << 31;

enum class Status : std::uint32_t {
  ok,
  unknown_command,
  bad_address,
  bad_order,
  bad_length,
  bad_fragment,
  bad_argument,
  bad_shape,
  unsupported,
  out_of_memory,
  not_permitted,
  not_authentic,
  not_finite,
  device_error,
  no_secure_world,
};

constexpr const char* describe(Status status) {
  constexpr std::array kText = {
      "done",
      "there is no such command",
      "the message is not in the normal world's DRAM",
      "the command is out of order",
      "a length does not fit its buffer or its tensor",
      "the fragment does not continue the one before",
      "an argument is out of range",
      "the layer does not fit the batch or the layer before",
      "the feature or version is not supported",
      "secure memory is too small; raise secure.memory",
      "the secure world does not disclose this",
      "the sealed data was changed, or sealed with another key",
      "the loss is NaN or infinite",
      "the AES-GCM engine failed",
      "no secure world is running",
  };
  const auto index = static_cast<std::uint32_t>(status);
  return index < kText.size() ? kText[index] : "unknown status";
}

inline constexpr std::uint32_t kSmallBuffer = 4096;
inline constexpr std::uint32_t kLargeBuffer = 524'288;

#pragma pack(push, 1)

struct Header {
  std::uint32_t id;
  std::uint32_t offset;  ///< Of this fragment in its tensor, in bytes; DarkneTZ's `content_id`.
  std::uint32_t total;   ///< Bytes of the whole tensor, or 0 if it is not split; its `len`.
  std::uint32_t status;
};

template <std::uint32_t kCapacity>
struct Buffer {
  std::uint32_t bytes;
  std::uint8_t data[kCapacity];
};

using SmallBuffer = Buffer<kSmallBuffer>;
using LargeBuffer = Buffer<kLargeBuffer>;

// Each command starts with its fixed fields; the comments name the buffers that follow them.

struct MakeNetwork {
  std::int32_t layers, time_steps, no_truth, batch, subdivisions, random, adam, height, width,
      channels, inputs, max_crop, min_crop, center, burn_in, max_batches, unused;
  float learning_rate, momentum, decay, b1, b2, eps, max_ratio, min_ratio, clip, angle, aspect,
      saturation, exposure, hue, power;
};

/// Then the workspace.
struct WorkspaceNetwork {
  std::int32_t condition;
};

/// Then the activation's name.
struct MakeConv {
  std::int32_t batch, height, width, channels, filters, groups, size, stride, padding,
      batch_normalize, binary, xnor, adam, flipped;
  float dot;
};

struct MakeMax {
  std::int32_t batch, height, width, channels, size, stride, padding;
};

/// Then the output and the delta of the layer before.
struct MakeDrop {
  std::int32_t batch, inputs, width, height, channels;
  float probability;
};

/// Then the activation's name.
struct MakeConnected {
  std::int32_t batch, inputs, outputs, batch_normalize, adam;
};

struct MakeSoftmax {
  std::int32_t batch, inputs, groups, width, height, channels, spatial, no_loss;
  float temperature;
};

/// Then the cost's name.
struct MakeCost {
  std::int32_t batch, inputs;
  float scale, ratio, no_object_scale, threshold;
};

struct MakeAvg {
  std::int32_t batch, height, width, channels;
};

/// Follows the input: a large buffer in FORWARD, a small one in BACKWARD.
struct Mode {
  std::int32_t train;
};

struct Update {
  std::int32_t samples, adam, step;
  float learning_rate, momentum, decay, b1, b2, eps;
};

struct CalcLoss {
  std::int32_t passes, batch;
};

/// Follows a large buffer.
struct TransWei {
  std::int32_t count, layer, transposed;
  char array;
};

struct SaveWei {
  std::int32_t count, layer;
  char array;
};

struct Configure {
  static constexpr std::uint32_t kTraining = 1U << 0;
  static constexpr std::uint32_t kInputDelta = 1U << 1;   ///< A layer before the run learns.
  static constexpr std::uint32_t kEndsNetwork = 1U << 2;  ///< The output is not disclosed.
  static constexpr std::uint32_t kMarkLayers = 1U << 3;   ///< Tell the monitor port of each layer.
  static constexpr std::uint32_t kAllFlags = (1U << 4) - 1;

  std::uint32_t version, flags;
  std::uint32_t first_layer;           ///< The run's place in the network.
  std::uint32_t first_backward_layer;  ///< Layers of the network before this one do not learn.
  std::uint64_t seed;
  std::uint64_t first_pass;  ///< Training passes done before this session; they key dropout.
};

struct LayerRate {
  float multiplier;
};

/// Also the answer, with the run's cost added.
struct TakeCost {
  float total;
};

struct ReportLoss {
  float earlier_cost, divisor;
};

/// Then a scale for each output, or an empty buffer.
struct AddError {
  std::uint32_t samples;
};

struct ReportRmse {
  std::uint64_t values;
};

struct MakeGraph {
  std::uint32_t version;  ///< `abi::job::kVersion`, which fixes the layout of a `plan::Layer`.
  std::uint32_t flags;    ///< `Configure::kTraining` and `kMarkLayers`.
  std::uint32_t layers;   ///< Of the whole network.
  std::uint32_t batch, channels, height, width, mixes_samples, optimizer;
  std::uint64_t seed, first_pass;
};

/// Then a `plan::Layer`.
struct AddLayer {
  std::uint32_t is_secure;
};

/// Then a large buffer, in both PUT_TENSOR and GET_TENSOR.
struct TensorName {
  enum Kind : std::uint32_t { output, delta, truth };

  Kind kind;
  std::uint32_t layer;  ///< Or `plan::kNetworkInput`.
  std::uint32_t unused;
};

/// For RUN_FORWARD and RUN_BACKWARD.
struct RunLayers {
  std::uint32_t first_layer, train;
};

/// What an answer of out_of_memory holds.
struct Shortage {
  std::uint64_t needed, capacity;
};

struct Message {
  Header header;
  std::uint8_t payload[sizeof(LargeBuffer) + sizeof(TransWei)];
};

#pragma pack(pop)

static_assert(sizeof(TensorName) <= sizeof(TransWei), "it must fit the payload");

}  // namespace edgevp::abi::secure

#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

/// A network as plain data. The host fills it from a cfg file and copies it into the job; the
/// layout is the same on the host and in the firmware. Defaults are Darknet's.
namespace edgevp::plan {

inline constexpr uint32_t kMaxLayers = 512;
inline constexpr uint32_t kMaxScheduleSteps = 64;
/// Limit of batch x subdivisions.
inline constexpr uint32_t kMaxBatch = 65536;
/// Limit of the elements of one tensor (a whole batch) or weight array.
inline constexpr uint64_t kMaxElements = uint64_t{1} << 30;
/// Limit of a window's size, stride and padding.
inline constexpr uint32_t kMaxWindow = 4096;

enum class LayerKind : uint32_t {
  convolutional,
  connected,
  maxpool,
  avgpool,
  dropout,
  softmax,
  cost,
};

enum class Activation : uint32_t {
  linear,
  relu,
  leaky,
  relie,
  logistic,
  tanh,
  loggy,
  elu,
  selu,
  ramp,
  hardtan,
  lhtan,
  plse,
  stair,
};

enum class CostKind : uint32_t { sse, masked, smooth, l1, seg, wgan };

enum class Policy : uint32_t { constant, step, steps, exp, poly, sigmoid, random };

/// The extent of one sample.
struct Shape {
  uint32_t channels = 0;
  uint32_t height = 0;
  uint32_t width = 0;

  constexpr uint32_t pixels() const { return height * width; }
  constexpr uint32_t size() const { return channels * height * width; }
  bool operator==(const Shape&) const = default;
};

struct Layer {
  LayerKind kind = LayerKind::connected;
  Activation activation = Activation::logistic;  ///< Convolutional, connected.
  uint32_t filters = 1;           ///< Convolutional; the outputs of a connected layer.
  uint32_t size = 1;              ///< Convolutional, maxpool.
  uint32_t stride = 1;            ///< Convolutional, maxpool.
  uint32_t padding = 0;           ///< Convolutional: per side. Maxpool: both sides.
  uint32_t groups = 1;            ///< Convolutional, softmax.
  float probability = 0.5F;       ///< Dropout.
  float temperature = 1;          ///< Softmax.
  CostKind cost = CostKind::sse;  ///< Cost.
  float cost_scale = 1;           ///< Cost.
  float learning_rate = 1;        ///< Multiplies the network's rate.
  bool batch_normalize = false;   ///< Convolutional, connected.
  bool no_loss = false;           ///< Softmax.
  bool stop_backward = false;     ///< The backward pass ends before this layer.
  bool flipped = false;           ///< Convolutional: weight files hold it transposed.
  bool dont_load = false;         ///< Training draws its parameters even if weights are given.
  std::array<bool, 3> unused{};   ///< In place of padding, which a fingerprint cannot take.
  Shape input;                    ///< Set by `resolve`.
  Shape output;                   ///< Set by `resolve`.

  constexpr bool has_weights() const {
    return kind == LayerKind::convolutional || kind == LayerKind::connected;
  }
  /// Whether training leaves every parameter as it is, the rolling statistics included. It is kept
  /// as a rate of minus zero, because stored jobs hold garbage between the fields, and because the
  /// rate already reaches the secure world.
  constexpr bool frozen() const {
    return std::bit_cast<uint32_t>(learning_rate) == std::bit_cast<uint32_t>(-0.0F);
  }
  constexpr void set_frozen(bool frozen) {
    if (frozen || learning_rate == 0) {
      learning_rate = frozen ? -0.0F : 0.0F;
    }
  }
  constexpr bool is_updated() const { return has_weights() && !frozen(); }
  /// Whether the layer compares its input with the truth.
  constexpr bool has_loss() const {
    return kind == LayerKind::cost || (kind == LayerKind::softmax && !no_loss);
  }
};

struct Schedule {
  Policy policy = Policy::constant;
  float learning_rate = 0.001F;
  float momentum = 0.9F;
  float decay = 0.0001F;
  uint32_t burn_in = 0;
  float power = 4;
  uint32_t max_batches = 0;
  uint32_t step = 1;
  float scale = 1;
  float gamma = 1;
  uint32_t step_count = 0;  ///< Used entries of `steps` and `scales`.
  std::array<uint32_t, kMaxScheduleSteps> steps{};
  std::array<float, kMaxScheduleSteps> scales{};
};

struct Network {
  uint32_t batch = 1;         ///< Samples in one pass: the cfg's batch over its subdivisions.
  uint32_t subdivisions = 1;  ///< Passes in one step.
  Shape input;                ///< A flat input of n values is {n, 1, 1}.
  Schedule schedule;
  uint32_t layer_count = 0;
  std::array<Layer, kMaxLayers> layers{};

  constexpr std::span<const Layer> used_layers() const { return {layers.data(), layer_count}; }
  constexpr uint32_t samples_per_step() const { return batch * subdivisions; }
  /// Values that the network yields for a sample, and that its truth holds.
  constexpr uint32_t outputs() const { return layers[layer_count - 1].output.size(); }
};

/// Why a network or a placement cannot be used. It is true if there is a reason.
struct Refusal {
  static constexpr uint32_t kWholeNetwork = UINT32_MAX;

  const char* reason = nullptr;
  uint32_t layer = kWholeNetwork;

  explicit constexpr operator bool() const { return reason != nullptr; }
};

/// Checks one layer's settings against `input` and sets its shapes. Returns the reason for a
/// refusal, or null. Safe on any bit pattern of the numeric fields.
const char* resolve(Layer& layer, Shape input, uint32_t batch);

/// Checks the network and sets the shapes of all its layers.
Refusal resolve(Network& network);

/// What a resolved network must satisfy to be trained as well as evaluated.
Refusal check_trainable(const Network& network);

/// The first layer that the backward pass visits: it starts after the last `stop_backward`.
uint32_t first_backward_layer(const Network& network);

/// Whether some earlier layer learns from the delta at this layer's input.
bool needs_input_delta(const Network& network, uint32_t index);

/// Multiply-accumulates of the forward pass for one sample.
uint64_t multiply_accumulates(const Layer& layer);
uint64_t multiply_accumulates(const Network& network);

}  // namespace edgevp::plan

#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "sw/plan/geometry.h"

/// A network as plain data: a graph of layers, each listed after its sources. The host fills it
/// from a Darknet or an ONNX file and copies it into the job; the layout is the same on the host
/// and in the firmware. Defaults are Darknet's, and make a chain.
namespace edgevp::plan {

inline constexpr uint32_t kMaxLayers = 512;
inline constexpr uint32_t kMaxSources = 8;
inline constexpr uint32_t kMaxScheduleSteps = 64;
/// Limit of batch x subdivisions.
inline constexpr uint32_t kMaxBatch = 65536;
/// Limit of the elements of one tensor (a whole batch) or weight array.
inline constexpr uint64_t kMaxElements = uint64_t{1} << 30;
/// Limit of a window's size, stride, dilation and padding.
inline constexpr uint32_t kMaxWindow = 4096;

/// Stands for the network's input, where a layer's index would.
inline constexpr uint16_t kNetworkInput = kMaxLayers;

/// The fields of `Layer` that a kind reads are named here. Those marked * must be given `output`,
/// of which only the size counts.
enum class LayerKind : uint32_t {
  convolutional,  ///< `filters`, `groups`, the window, `batch_normalize`, `activation`.
  connected,      ///< `filters`, `batch_normalize`, `activation`.
  maxpool,        ///< The window.
  avgpool,        ///< The mean of each whole channel.
  dropout,        ///< `probability`.
  softmax,        ///< With the cross-entropy loss: `groups`, `temperature`, `no_loss`.
  cost,           ///< Passes its input on: `cost`, `cost_scale`.

  /// A convolution's backward pass as a forward one, with the same fields.
  deconvolutional,
  meanpool,    ///< The window, `counts_padding`.
  batch_norm,  ///< Of each channel: `epsilon`, `rolling_weight`, `activation`.
  layer_norm,  ///< Of each of `groups` equal parts: `epsilon`.
  /// Softmax of each of `groups` equal parts, with its true gradient and no loss: `logarithmic`.
  distribution,
  activation,   ///< `activation`.
  parameter,    ///< * Has no source. Gives every sample its weights.
  elementwise,  ///< * `operation` of two sources along `walk`, then `activation`.
  /// * `factors[0]` times the sums of products of two sources along `walk`. Its last three loops
  /// are the output's rows, its columns and the sum; the others count matrices.
  matmul,
  /// * `factors[0]` times the values that `walk` brings from its source, and `fill` where it brings
  /// none. Without a `fill`, values that meet add up. This slices, transposes, repeats, pads and
  /// sums.
  rearrange,
  /// * Joins its sources: the first of `groups` equal parts of each, then the second, and so on.
  concat,
  /// The first source times `factors[0]`, plus the second times `factors[1]` where `walk` takes it,
  /// then `activation`.
  shortcut,
  /// * Cuts a random window of the output's shape, or the middle one in inference, and gives it
  /// times `factors[0]` plus `fill`: `flips`.
  crop,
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

  leaky_by,      ///< The slope below zero is `alpha`, which is not negative.
  clip,          ///< To the range from `alpha` to `beta`.
  hard_sigmoid,  ///< `alpha` x + `beta`, clipped to the range from 0 to 1.
  affine,        ///< `alpha` x + `beta`.
  exp,
  sqrt,

  // The derivatives of these need the input as well as the output.
  gelu,
  gelu_tanh,
  swish,
  hard_swish,
  mish,
  hard_mish,
  softplus,
  erf,
  log,
  abs,
  power,  ///< x to the `alpha`.
};

constexpr bool needs_its_input(Activation activation) {
  return activation >= Activation::gelu;
}

enum class Operation : uint32_t { add, subtract, multiply, divide, power, maximum, minimum };

/// `mse` is the mean of the squares, with its true gradient.
enum class CostKind : uint32_t { sse, masked, smooth, l1, seg, wgan, mse };

enum class Policy : uint32_t { constant, step, steps, exp, poly, sigmoid, random, cosine };

/// All but the first are PyTorch's, and decay every array that is learnt.
enum class Optimizer : uint32_t { darknet, sgd, adam, adamw };

/// The arrays that a layer may learn.
enum class Learnt : uint8_t { biases, weights, scales };
inline constexpr std::array kLearnt{Learnt::biases, Learnt::weights, Learnt::scales};

/// Bits of `Layer::frozen`.
constexpr uint32_t bit(Learnt array) {
  return 1U << static_cast<uint32_t>(array);
}
/// Batch normalisation uses its rolling statistics in training too, and leaves them alone.
inline constexpr uint32_t kFrozenStatistics = 1U << 3;
inline constexpr uint32_t kAllFrozen = 0b1111;

/// Makes an array one parameter with an array of an earlier layer, or an earlier array of its own,
/// which has no tie itself. Both start equal, and take the sum of their gradients.
struct Tie {
  uint16_t layer = 0;
  Learnt array = Learnt::biases;
  bool is_set = false;
};

/// The layers whose outputs a layer reads.
struct Sources {
  uint32_t count = 0;
  std::array<uint16_t, kMaxSources> layers{};

  constexpr const uint16_t* begin() const { return layers.data(); }
  constexpr const uint16_t* end() const { return layers.data() + count; }
};

struct Layer {
  LayerKind kind = LayerKind::connected;
  Activation activation = Activation::logistic;
  uint32_t filters = 1;  ///< The output's channels.
  // A square window, which counts unless `window` is set.
  uint32_t size = 1;
  uint32_t stride = 1;
  uint32_t padding = 0;  ///< Convolutional: per side. Pooling: both sides.
  uint32_t groups = 1;
  float probability = 0.5F;
  float temperature = 1;
  CostKind cost = CostKind::sse;
  float cost_scale = 1;
  float learning_rate = 1;  ///< Multiplies the network's rate.
  bool batch_normalize = false;
  bool no_loss = false;
  bool stop_backward = false;  ///< The backward pass ends before this layer.
  bool flipped = false;        ///< Convolutional: weight files hold it transposed.
  bool dont_load = false;      ///< Training draws its parameters even if weights are given.
  bool counts_padding = false;
  bool logarithmic = false;
  bool flips = false;
  Shape input;   ///< Set by `resolve`: `view`, or else the first source's output.
  Shape output;  ///< Set by `resolve`.

  Sources sources;  ///< None means the layer before, or for the first the network's input.
  Shape view;       ///< If set, the shape in which the layer reads its first source.
  /// A further, fastest dimension of its tensors, which it treats as more samples; such as the
  /// tokens of a connected layer. `view`, `input` and `output` do not count it.
  uint32_t repeats = 1;
  Window window;
  Walk walk;
  Operation operation = Operation::add;
  float alpha = 0;  ///< Of the activation.
  float beta = 0;
  std::array<float, 2> factors{1, 1};
  float fill = 0;
  /// Added to a variance. Zero gives Darknet's batch normalisation, and any other PyTorch's.
  float epsilon = 0;
  float rolling_weight = 0.01F;  ///< The share of one pass in the rolling statistics.
  uint32_t frozen = 0;           ///< What training leaves alone. A bias that is absent is frozen.
  std::array<Tie, kLearnt.size()> ties{};
  uint32_t keeps_logits = 0;  ///< Softmax: if not zero, inference passes the input on.

  /// Whether it multiplies its input by a matrix of weights.
  constexpr bool has_weights() const {
    return kind == LayerKind::convolutional || kind == LayerKind::connected ||
           kind == LayerKind::deconvolutional;
  }
  constexpr bool has_batch_norm() const {
    return kind == LayerKind::batch_norm || (has_weights() && batch_normalize);
  }
  constexpr bool has_parameters() const {
    return has_weights() || kind == LayerKind::batch_norm || kind == LayerKind::layer_norm ||
           kind == LayerKind::parameter;
  }
  constexpr bool has_activation() const {
    return has_weights() || kind == LayerKind::batch_norm || kind == LayerKind::activation ||
           kind == LayerKind::elementwise || kind == LayerKind::shortcut;
  }
  constexpr bool has_window() const {
    return kind == LayerKind::convolutional || kind == LayerKind::deconvolutional ||
           kind == LayerKind::maxpool || kind == LayerKind::meanpool;
  }
  /// Whether the layer compares its input with the truth.
  constexpr bool has_loss() const {
    return kind == LayerKind::cost || (kind == LayerKind::softmax && !no_loss);
  }
  constexpr bool is_frozen(Learnt array) const { return (frozen & bit(array)) != 0; }
};

/// `window`, or else the square one.
Window window_of(const Layer& layer);

struct Schedule {
  Policy policy = Policy::constant;
  float learning_rate = 0.001F;
  float momentum = 0.9F;  ///< For Adam, that of the gradient's mean.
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
  Optimizer optimizer = Optimizer::darknet;
  float square_momentum = 0.999F;  ///< Adam's, of the gradient's square.
  float epsilon = 1e-8F;           ///< Adam's.
};

/// The arrays that the optimizer keeps for each parameter: the gradient, in which plain descent
/// also keeps its momentum, and Adam's two means.
constexpr uint32_t state_arrays(Optimizer optimizer) {
  return optimizer == Optimizer::adam || optimizer == Optimizer::adamw ? 3 : 1;
}

/// What is done at random to each training sample.
struct Augmentation {
  uint32_t flips = 0;  ///< If not zero, half of the samples are mirrored left to right.
  uint32_t shift = 0;  ///< They move by up to so many pixels each way, and zeros come in.
};

struct Network {
  uint32_t batch = 1;         ///< Samples in one pass: the cfg's batch over its subdivisions.
  uint32_t subdivisions = 1;  ///< Passes in one step.
  Shape input;                ///< A flat input of n values is {n, 1, 1}.
  Schedule schedule;
  uint32_t layer_count = 0;
  std::array<Layer, kMaxLayers> layers{};
  Augmentation augmentation;
  /// If not zero, layers mix the samples of a pass, so `batch` cannot change. Their shapes and
  /// `repeats` then count the samples, which are the input's fastest dimension.
  uint32_t mixes_samples = 0;

  constexpr std::span<const Layer> used_layers() const { return {layers.data(), layer_count}; }
  constexpr uint32_t samples_per_step() const { return batch * subdivisions; }
  /// Values that the network yields for a sample, and that its truth holds.
  constexpr uint32_t outputs() const { return floats(layer_count - 1) / batch; }

  /// The values that lie side by side in each element of the layer's tensors.
  constexpr uint32_t lanes(const Layer& layer) const {
    return layer.repeats * (mixes_samples != 0 ? 1 : batch);
  }
  /// The size of a whole pass of a layer's output, or of `kNetworkInput`.
  constexpr uint32_t floats(uint32_t index) const {
    return index == kNetworkInput ? input.size() * batch
                                  : layers[index].output.size() * lanes(layers[index]);
  }
  Sources sources(uint32_t index) const;
};

/// Why a network or a placement cannot be used. It is true if there is a reason.
struct Refusal {
  static constexpr uint32_t kWholeNetwork = UINT32_MAX;

  const char* reason = nullptr;
  uint32_t layer = kWholeNetwork;

  explicit constexpr operator bool() const { return reason != nullptr; }
};

/// Checks the settings of a layer that reads `input` in `batch` lanes, and sets its shapes. Returns
/// the reason for a refusal, or null. Safe on any bit pattern of the numeric fields.
const char* resolve(Layer& layer, Shape input, uint32_t batch);

/// The same for a layer of a network whose earlier layers are resolved.
const char* resolve(Network& network, uint32_t index);

/// Checks the batch and the shape of the input.
Refusal check_input(const Network& network);

/// Checks the network and sets the shapes of all its layers.
Refusal resolve(Network& network);

/// What a resolved network must satisfy to be trained as well as evaluated.
Refusal check_trainable(const Network& network);

/// The first layer that the backward pass visits: it starts after the last `stop_backward`.
uint32_t first_backward_layer(const Network& network);

/// Whether some earlier layer learns from the delta at one of this layer's inputs.
bool needs_input_delta(const Network& network, uint32_t index);

/// Multiply-accumulates of the forward pass for one sample.
uint64_t multiply_accumulates(const Layer& layer);
uint64_t multiply_accumulates(const Network& network, uint32_t index);
uint64_t multiply_accumulates(const Network& network);

}  // namespace edgevp::plan

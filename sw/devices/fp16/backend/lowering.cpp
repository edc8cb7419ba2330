#include "sw/devices/fp16/backend/lowering.h"

#include <algorithm>
#include <optional>

#include "sw/devices/fp16/driver/filters.h"
#include "sw/drivers/cache.h"
#include "sw/drivers/registers.h"

namespace edgevp::nn::fp16 {
namespace {

namespace engine = abi::fp16;

using drivers::bus_address;
using engine::Descriptor;
using engine::Opcode;
using engine::Type;

std::optional<engine::Activation> engine_activation(const plan::Layer& layer) {
  if (layer.batch_normalize) {
    return std::nullopt;
  }
  switch (layer.activation) {
    case plan::Activation::linear:
      return engine::Activation::linear;
    case plan::Activation::relu:
      return engine::Activation::relu;
    case plan::Activation::leaky:
    case plan::Activation::relie:
    case plan::Activation::leaky_by:
      return engine::Activation::leaky;
    case plan::Activation::logistic:
      return engine::Activation::logistic;
    default:
      return std::nullopt;
  }
}

float slope_of(const plan::Layer& layer) {
  using enum plan::Activation;
  return layer.activation == leaky_by ? layer.alpha : layer.activation == relie ? 0.01F : 0.1F;
}

uint32_t groups_of(const plan::Layer& layer) {
  return layer.kind == plan::LayerKind::convolutional ? layer.groups : 1;
}

/// A connected layer takes a linked input as it is, and any other as one pixel of many channels.
engine::Windows windows_of(const plan::Layer& layer, uint32_t batch, bool linked) {
  const plan::Shape in = layer.input;
  const auto narrow = [](uint32_t value) { return static_cast<uint16_t>(value); };
  if (layer.kind == plan::LayerKind::connected) {
    return linked ? engine::Windows{batch,       in.height,         in.width,
                                    in.channels, narrow(in.height), narrow(in.width)}
                  : engine::Windows{batch, 1, 1, in.size()};
  }
  const auto [rows, columns] = plan::window_of(layer);
  return {batch,
          in.height,
          in.width,
          in.channels / layer.groups,
          narrow(rows.size),
          narrow(columns.size),
          narrow(rows.stride),
          narrow(columns.stride),
          narrow(rows.before),
          narrow(columns.before),
          narrow(rows.after + rows.overhang),
          narrow(columns.after + columns.overhang)};
}

/// Memory for the engine alone. An earlier use as scratch may have left dirty lines in it.
template <typename Element>
Element* allocate_for_engine(Arena& arena, uint64_t count) {
  Element* memory = arena.allocate<Element>(count);
  drivers::cache::flush(memory, count * sizeof(Element));
  return memory;
}

/// The pieces of one tensor share its scale.
uint16_t merge_unless_first(uint32_t piece) {
  return piece == 0 ? 0 : engine::kFlagMergeScale;
}

}  // namespace

bool is_fused(const plan::Layer& layer) {
  return engine_activation(layer).has_value();
}

bool is_linked_to_next(const plan::Network& network, uint32_t index) {
  const plan::Layer& layer = network.layers[index];
  const plan::Layer& next = network.layers[index + 1];
  for (uint32_t reader = index + 1; reader < network.layer_count; ++reader) {
    if ((std::ranges::count(network.sources(reader), index) != 0) != (reader == index + 1)) {
      return false;
    }
  }
  return is_fused(layer) && groups_of(layer) == 1 && groups_of(next) == 1 &&
         next.input == layer.output && next.repeats == layer.repeats &&
         std::max(next.input.height, next.input.width) <= UINT16_MAX;
}

Lowering::Lowering(const LayerSetup& setup, const Lowering* previous, bool linked_to_next,
                   bool infers_with_int8, Arena& arena)
    : parameters_(Parameters::at(setup.parameters, setup.spec)),
      updates_(Parameters::of_updates(setup.momentum, setup.spec)),
      batch_(setup.use.batch),
      groups_(groups_of(setup.spec)),
      fused_(is_fused(setup.spec)),
      activation_(engine_activation(setup.spec).value_or(engine::Activation::linear)),
      slope_(slope_of(setup.spec)),
      windows_(windows_of(setup.spec, batch_, previous != nullptr)),
      linked_to_previous_(previous != nullptr),
      linked_to_next_(linked_to_next) {
  const uint32_t pixels = windows_.height * windows_.width;
  input_ = linked_to_previous_ ? previous->output_
                               : allocate(arena, Type::fp16, pixels, windows_.channels);
  output_ = allocate(arena, Type::fp16, setup.spec.output.pixels(), setup.spec.filters / groups_);
  if (setup.use.backward) {
    delta_ = allocate(arena, Type::fp16, output_.pixels, filters());
  }
  if (setup.use.backward && linked_to_next) {
    linked_delta_ = allocate(arena, Type::fp32, output_.pixels, filters());
  }
  if (setup.use.input_delta) {
    input_delta_ = linked_to_previous_ ? previous->linked_delta_
                                       : allocate(arena, Type::fp32, pixels, windows_.channels);
  }
  weights_ = allocate_for_engine<uint16_t>(arena, plan::weight_count(setup.spec));
  biases_ = allocate_for_engine<uint16_t>(arena, setup.spec.filters);
  if (infers_with_int8) {
    packed_ = arena.allocate<int8_t>(groups_ * engine::filter_bytes(filters(), depth()));
    packed_scales_ = arena.allocate<engine::Scale>(groups_ * slices());
  }
}

void Lowering::write_weights(Program& program) const {
  const auto round = [&](const float* master, uint16_t* halves, uint32_t count) {
    program.add_input(master, count * sizeof(float));
    program.add({.opcode = Opcode::convert,
                 .m = 1,
                 .n = count,
                 .a = {.address = bus_address(master), .type = Type::fp32},
                 .c = {.address = bus_address(halves), .type = Type::fp16}});
  };
  round(parameters_.weights, weights_, groups_ * filters() * depth());
  if (fused_) {
    round(parameters_.biases, biases_, groups_ * filters());
  }
}

void Lowering::pack_int8_weights(bool engine_gathers) const {
  // The core's im2sequence keeps the weights' own order, so there is then nothing to reorder.
  const uint32_t taps = engine_gathers ? windows_.taps() : 1;
  const uint32_t most = engine::filters_per_slice(depth());
  const float* weights = parameters_.weights;
  for (uint32_t group = 0; group < groups_; ++group) {
    for (uint32_t slice = 0; slice < slices(); ++slice) {
      const size_t count = size_t{std::min(most, filters() - slice * most)} * depth();
      packed_scales_[group * slices() + slice] = drivers::fp16::pack_filters(
          {weights, count}, depth() / taps, taps, packed_slice(group, slice));
      weights += count;
    }
  }
  drivers::cache::clean(packed_, groups_ * engine::filter_bytes(filters(), depth()));
  drivers::cache::clean(packed_scales_, groups_ * slices() * sizeof(engine::Scale));
}

void Lowering::write_forward(Program& program, const Tensor& input, const Tensor& output,
                             bool int8) const {
  if (!linked_to_previous_) {
    program.add_input(input.data, input.bytes());
    for (uint32_t group = 0; group < groups_; ++group) {
      Descriptor to_engine = conversion(input_);
      to_engine.flags = merge_unless_first(group);
      to_engine.a = by_pixels(input, input_, group);
      to_engine.c = by_pixels(input_, group);
      program.add(to_engine);
    }
  }
  for (uint32_t group = 0; group < groups_; ++group) {
    if (int8) {
      add_int8_products(program, group);
    } else {
      program.add(forward_product(group));
    }
  }
  if (!linked_to_next_) {
    add_export(program, output_, output);
  }
}

void Lowering::write_gradients(Program& program, const Tensor& delta, float loss_scale) const {
  if (!linked_to_next_) {
    program.add_input(delta.data, delta.bytes());
  }
  program.add_output(delta_.scale, sizeof(engine::Scale));
  for (uint32_t group = 0; group < groups_; ++group) {
    Descriptor scaling = conversion(delta_);
    scaling.activation = activation_;
    scaling.slope = slope_;
    scaling.alpha = loss_scale;
    scaling.flags = engine::kFlagStopOnOverflow | merge_unless_first(group);
    scaling.a = linked_to_next_ ? by_pixels(linked_delta_, group) : by_pixels(delta, delta_, group);
    scaling.b = by_pixels(output_, group);
    scaling.c = by_pixels(delta_, group);
    program.add(scaling);
  }

  const size_t group_weights = size_t{filters()} * depth();
  const bool learns_biases = fused_ && updates_.biases != nullptr;
  if (updates_.weights != nullptr) {
    program.add_output(updates_.weights, groups_ * group_weights * sizeof(float));
  }
  if (learns_biases) {
    program.add_output(updates_.biases, groups_ * filters() * sizeof(float));
  }
  for (uint32_t group = 0; group < groups_; ++group) {
    Descriptor gradient{
        .opcode = Opcode::multiply,
        .flags = engine::kFlagAccumulate,
        .alpha = 1 / loss_scale,
        .m = depth(),
        .n = filters(),
        .k = rows(),
        .a = by_windows(input_, group),
        .b = by_rows(delta_, group),
        .c = {.address = bus_address(updates_.weights) + group * group_weights * sizeof(float),
              .type = Type::fp32,
              .layout = engine::Layout::columns},
        .windows = windows_};
    gradient.a.layout = is_pointwise() ? engine::Layout::columns : engine::Layout::window_columns;
    if (updates_.weights != nullptr) {
      program.add(gradient);
    }
    if (learns_biases) {
      gradient.m = 1;
      gradient.a = {.type = Type::fp16, .layout = engine::Layout::ones};
      gradient.c.address = bus_address(updates_.biases + group * filters());
      program.add(gradient);
    }
  }
}

void Lowering::write_input_delta(Program& program, const Tensor& input_delta,
                                 float loss_scale) const {
  for (uint32_t group = 0; group < groups_; ++group) {
    program.add({.opcode = Opcode::multiply,
                 .alpha = 1 / loss_scale,
                 .m = rows(),
                 .n = depth(),
                 .k = filters(),
                 .a = by_rows(delta_, group),
                 .b = weights(group, engine::Layout::rows),
                 .c = by_windows(input_delta_, group),
                 .windows = windows_});
  }
  if (!linked_to_previous_) {
    add_export(program, input_delta_, input_delta);
  }
}

Lowering::Images Lowering::allocate(Arena& arena, Type type, uint32_t pixels,
                                    uint32_t channels) const {
  const uint64_t elements = uint64_t{groups_} * batch_ * pixels * channels;
  return {allocate_for_engine<std::byte>(arena, elements * size_of(type)),
          type == Type::fp16 ? allocate_for_engine<engine::Scale>(arena, 1) : nullptr, type, pixels,
          channels};
}

uint32_t Lowering::slices() const {
  return (filters() - 1) / engine::filters_per_slice(depth()) + 1;
}

/// Each pixel is then a window, and the images are the matrix as they lie.
bool Lowering::is_pointwise() const {
  return windows_.taps() == 1 && windows_.stride_height * windows_.stride_width == 1 &&
         windows_.pad_top + windows_.pad_left + windows_.pad_bottom + windows_.pad_right == 0;
}

int8_t* Lowering::packed_slice(uint32_t group, uint32_t slice) const {
  return packed_ + group * engine::filter_bytes(filters(), depth()) +
         engine::filter_bytes(slice * engine::filters_per_slice(depth()), depth());
}

/// A row for each pixel of each image.
engine::Tensor Lowering::by_rows(const Images& images, uint32_t group) const {
  const uint64_t elements = uint64_t{batch_} * images.pixels * images.channels;
  return {.address = bus_address(images.data) + group * elements * size_of(images.type),
          .scale = bus_address(images.scale),
          .type = images.type};
}

/// A matrix of images by channels for each pixel.
engine::Tensor Lowering::by_pixels(const Images& images, uint32_t group) const {
  engine::Tensor operand = by_rows(images, group);
  operand.pitch = images.pixels * images.channels;
  operand.matrix_pitch = images.channels;
  return operand;
}

engine::Tensor Lowering::by_pixels(const Tensor& tensor, const Images& like, uint32_t group) const {
  const uint32_t channel_size = like.pixels * batch_;
  return {.address = bus_address(tensor.data + size_t{group} * like.channels * channel_size),
          .pitch = channel_size,
          .matrix_pitch = batch_,
          .type = Type::fp32,
          .layout = engine::Layout::columns};
}

engine::Tensor Lowering::by_windows(const Images& images, uint32_t group) const {
  engine::Tensor operand = by_rows(images, group);
  operand.layout = is_pointwise() ? engine::Layout::rows : engine::Layout::window_rows;
  return operand;
}

engine::Tensor Lowering::weights(uint32_t group, engine::Layout layout) const {
  return {.address = bus_address(weights_ + size_t{group} * filters() * depth()),
          .type = Type::fp16,
          .layout = layout};
}

/// Between operands from by_pixels().
Descriptor Lowering::conversion(const Images& shape) const {
  return {.opcode = Opcode::convert, .m = batch_, .n = shape.channels, .k = shape.pixels};
}

Descriptor Lowering::forward_product(uint32_t group) const {
  return {.opcode = Opcode::multiply,
          .activation = activation_,
          .flags = merge_unless_first(group),
          .slope = slope_,
          .m = rows(),
          .n = filters(),
          .k = depth(),
          .a = by_windows(input_, group),
          .b = weights(group, engine::Layout::columns),
          .c = by_rows(output_, group),
          .windows = windows_,
          .bias = fused_ ? bus_address(biases_ + group * filters()) : 0};
}

void Lowering::add_int8_products(Program& program, uint32_t group) const {
  const uint32_t most = engine::filters_per_slice(depth());
  for (uint32_t slice = 0; slice < slices(); ++slice) {
    const uint32_t piece = group * slices() + slice;
    const uint32_t first = slice * most;
    Descriptor product = forward_product(group);
    product.flags = merge_unless_first(piece);
    product.n = std::min(most, filters() - first);
    product.b = {.address = bus_address(packed_slice(group, slice)),
                 .scale = bus_address(packed_scales_ + piece),
                 .type = Type::int8,
                 .layout = engine::Layout::filters};
    product.c.address += first * sizeof(uint16_t);
    product.c.pitch = filters();
    product.bias += fused_ ? first * sizeof(uint16_t) : 0;
    program.add(product);
  }
}

void Lowering::add_export(Program& program, const Images& images, const Tensor& tensor) const {
  program.add_output(tensor.data, tensor.bytes());
  for (uint32_t group = 0; group < groups_; ++group) {
    Descriptor to_core = conversion(images);
    to_core.a = by_pixels(images, group);
    to_core.c = by_pixels(tensor, images, group);
    program.add(to_core);
  }
}

}  // namespace edgevp::nn::fp16

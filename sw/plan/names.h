#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "sw/plan/network.h"
#include "sw/plan/placement.h"

/// The words by which cfg files, the command line and secure messages name the enumerations.
namespace edgevp::plan {

/// `kNames<Enum>` lists the names in the order of the enumerators.
template <typename Enum>
inline constexpr auto kNames = nullptr;

template <>
inline constexpr std::array kNames<LayerKind> = {
    "convolutional", "connected",    "maxpool",         "avgpool",   "dropout",
    "softmax",       "cost",         "deconvolutional", "meanpool",  "batch_norm",
    "layer_norm",    "distribution", "activation",      "parameter", "elementwise",
    "matmul",        "rearrange",    "concat",          "shortcut",  "crop"};
template <>
inline constexpr std::array kNames<Activation> = {
    "linear",    "relu",  "leaky",        "relie",   "logistic",  "tanh",     "loggy",
    "elu",       "selu",  "ramp",         "hardtan", "lhtan",     "plse",     "stair",
    "leaky_by",  "clip",  "hard_sigmoid", "affine",  "exp",       "sqrt",     "gelu",
    "gelu_tanh", "swish", "hard_swish",   "mish",    "hard_mish", "softplus", "erf",
    "log",       "abs",   "power"};
template <>
inline constexpr std::array kNames<Operation> = {"add",   "subtract", "multiply", "divide",
                                                 "power", "maximum",  "minimum"};
template <>
inline constexpr std::array kNames<CostKind> = {"sse", "masked", "smooth", "L1",
                                                "seg", "wgan",   "mse"};
template <>
inline constexpr std::array kNames<Policy> = {"constant", "step",    "steps",  "exp",
                                              "poly",     "sigmoid", "random", "cosine"};
template <>
inline constexpr std::array kNames<Optimizer> = {"darknet", "sgd", "adam", "adamw"};
template <>
inline constexpr std::array kNames<Device> = {"cpu", "secure", "fp16", "gradient", "pim"};

template <typename Enum>
constexpr bool is_named(Enum value) {
  return static_cast<size_t>(value) < kNames<Enum>.size();
}

template <typename Enum>
constexpr const char* name_of(Enum value) {
  return kNames<Enum>[static_cast<size_t>(value)];
}

template <typename Enum>
constexpr std::optional<Enum> from_name(std::string_view name) {
  for (size_t index = 0; index < kNames<Enum>.size(); ++index) {
    if (name == kNames<Enum>[index]) {
      return static_cast<Enum>(index);
    }
  }
  return std::nullopt;
}

}  // namespace edgevp::plan

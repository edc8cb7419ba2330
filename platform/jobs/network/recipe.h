/// How a network is trained, where the command line says so.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sw/plan/network.h"

namespace edgevp::jobs {

enum class Loss { cross_entropy, mse };

/// What is not given is as the cfg file says, or for an ONNX model PyTorch's default.
struct RecipeChoice {
  std::optional<plan::Optimizer> optimizer;
  std::optional<double> learning_rate;
  std::optional<double> momentum;
  std::optional<double> weight_decay;
  std::optional<plan::Policy> schedule;
  std::optional<Loss> loss;
  std::vector<std::string> freeze;  ///< Lists of layers.
  std::optional<plan::Augmentation> augmentation;

  /// Takes from an earlier choice what this one leaves open.
  void fill_from(const RecipeChoice& earlier);
};

/// What `torch.optim` makes of an optimizer without arguments.
plan::Schedule pytorch_schedule(plan::Optimizer optimizer);

void override_schedule(const RecipeChoice& choice, plan::Schedule& schedule);

/// Reads `flip,crop`, `crop=2` or `none`. Throws InputError.
plan::Augmentation parse_augmentation(std::string_view text);
std::string spell_augmentation(const plan::Augmentation& augmentation);

/// Freezes these layers, and the arrays of others that are tied to theirs.
void freeze(const std::vector<std::uint32_t>& layers, plan::Network& network);

/// Such as `adam at 0.001, cosine schedule, cross-entropy`.
std::string describe_recipe(const plan::Network& network);

}  // namespace edgevp::jobs

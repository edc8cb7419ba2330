#include "platform/jobs/network/recipe.h"

#include <fmt/format.h>

#include <charconv>

#include "models/common/error.h"
#include "platform/formats/text.h"
#include "sw/plan/names.h"

namespace edgevp::jobs {
namespace {

/// As in torchvision's usual `RandomCrop(32, padding=4)`.
constexpr std::uint32_t kUsualShift = 4;

void for_each_tie(plan::Network& network, auto body) {
  for (plan::Layer& layer : std::span(network.layers).first(network.layer_count)) {
    for (const plan::Learnt array : plan::kLearnt) {
      if (const plan::Tie tie = layer.ties[static_cast<std::size_t>(array)]; tie.is_set) {
        body(layer, array, network.layers[tie.layer], tie.array);
      }
    }
  }
}

}  // namespace

void RecipeChoice::fill_from(const RecipeChoice& earlier) {
  const auto fill = [&](auto... members) {
    ((this->*members = this->*members ? this->*members : earlier.*members), ...);
  };
  fill(&RecipeChoice::optimizer, &RecipeChoice::learning_rate, &RecipeChoice::momentum,
       &RecipeChoice::weight_decay, &RecipeChoice::schedule, &RecipeChoice::loss,
       &RecipeChoice::augmentation);
  freeze = freeze.empty() ? earlier.freeze : freeze;
}

plan::Schedule pytorch_schedule(plan::Optimizer optimizer) {
  return {.learning_rate = 0.001F,
          .momentum = optimizer == plan::Optimizer::sgd ? 0 : 0.9F,
          .decay = optimizer == plan::Optimizer::adamw ? 0.01F : 0,
          .optimizer = optimizer};
}

void override_schedule(const RecipeChoice& choice, plan::Schedule& schedule) {
  schedule.optimizer = choice.optimizer.value_or(schedule.optimizer);
  schedule.policy = choice.schedule.value_or(schedule.policy);
  schedule.learning_rate =
      static_cast<float>(choice.learning_rate.value_or(schedule.learning_rate));
  schedule.momentum = static_cast<float>(choice.momentum.value_or(schedule.momentum));
  schedule.decay = static_cast<float>(choice.weight_decay.value_or(schedule.decay));
  if (plan::state_arrays(schedule.optimizer) > 1 && schedule.momentum >= 1) {
    throw InputError("Adam needs a momentum below 1, and it is {}", schedule.momentum);
  }
}

plan::Augmentation parse_augmentation(std::string_view text) {
  plan::Augmentation augmentation;
  for (const std::string_view word : formats::split(text, ",")) {
    if (word == "flip") {
      augmentation.flips = 1;
    } else if (word == "crop") {
      augmentation.shift = kUsualShift;
    } else if (word != "none" &&
               (!word.starts_with("crop=") ||
                std::from_chars(word.begin() + word.find('=') + 1, word.end(),
                                augmentation.shift) != std::from_chars_result{word.end(), {}} ||
                augmentation.shift > plan::kMaxWindow)) {
      throw InputError("{} is not flip, crop, crop=PIXELS or none", formats::in_quotes(word));
    }
  }
  return augmentation;
}

std::string spell_augmentation(const plan::Augmentation& augmentation) {
  return fmt::format("{}crop={}", augmentation.flips != 0 ? "flip," : "", augmentation.shift);
}

void freeze(const std::vector<std::uint32_t>& layers, plan::Network& network) {
  for (const std::uint32_t index : layers) {
    if (network.layers[index].has_parameters()) {
      network.layers[index].frozen = plan::kAllFrozen;
    }
  }
  for_each_tie(network, [](plan::Layer& tied, auto array, plan::Layer& owner, auto owners) {
    owner.frozen |= tied.is_frozen(array) ? plan::bit(owners) : 0;
  });
  for_each_tie(network, [](plan::Layer& tied, auto array, plan::Layer& owner, auto owners) {
    tied.frozen |= owner.is_frozen(owners) ? plan::bit(array) : 0;
  });
}

std::string describe_recipe(const plan::Network& network) {
  const plan::Schedule& schedule = network.schedule;
  return fmt::format(
      "{} at {}, momentum {}, weight decay {}, a {} schedule, {} and a batch of {}",
      plan::name_of(schedule.optimizer), schedule.learning_rate, schedule.momentum, schedule.decay,
      plan::name_of(schedule.policy),
      network.used_layers().back().kind == plan::LayerKind::softmax ? "cross-entropy" : "mse",
      network.samples_per_step());
}

}  // namespace edgevp::jobs

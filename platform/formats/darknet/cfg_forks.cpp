#include "platform/formats/darknet/cfg_forks.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace edgevp::formats {
namespace {

using plan::LayerKind;

/// Darknet's other layers, by the feature that they need.
constexpr auto kLackingLayers = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"yolo", "object detection"},
    {"gaussian_yolo", "object detection"},
    {"region", "object detection"},
    {"detection", "object detection"},
    {"iseg", "instance segmentation"},
    {"contrastive", "contrastive learning"},
    {"rnn", "recurrent layers"},
    {"gru", "recurrent layers"},
    {"lstm", "recurrent layers"},
    {"conv_lstm", "recurrent layers"},
    {"crnn", "recurrent layers"},
    {"history", "recurrent layers"},
    {"local", "locally connected layers"},
    {"deconvolutional", "transposed convolutions"},
    {"deconv", "transposed convolutions"},
    {"reorg", "space-to-depth layers"},
    {"reorg3d", "space-to-depth layers"},
    {"normalization", "local response normalisation"},
    {"lrn", "local response normalisation"},
    {"l2norm", "L2 normalisation"},
    {"batchnorm", "batch normalisation as a layer of its own"},
    {"logistic", "a logistic loss"},
    {"implicit", "learned constants"},
    {"empty", "placeholder layers"},
    {"silence", "placeholder layers"},
});

constexpr auto kLackingActivations = std::to_array<std::string_view>(
    {"normalize_channels", "normalize_channels_softmax", "normalize_channels_softmax_maxval"});

struct LackingKey {
  std::string_view key;
  std::string_view feature;
  std::string_view neutral = "0";  ///< The value that asks for nothing.
};

constexpr LackingKey kLackingNetKeys[] = {
    {"adversarial_lr", "adversarial training"},
    {"attention", "adversarial training"},
    {"clip", "clipping of gradients"},
    {"contrastive", "contrastive learning"},
    {"ema_alpha", "a moving average of the weights"},
    {"label_smooth_eps", "label smoothing"},
    {"time_steps", "recurrent networks", "1"},
    {"track", "training on sequences"},
    {"try_fix_nan", "clipping of gradients"},
    {"unsupervised", "contrastive learning"},
    {"weights_reject_freq", "redrawing similar filters"},
};

constexpr LackingKey kLackingLayerKeys[] = {
    {"burnin_update", "updates that start late"},
    {"clip", "clipping of weights"},
    {"numload", "loading some of a layer's filters"},
    {"onlyforward", "layers that the backward pass skips"},
    {"smooth", "a penalty on uneven outputs"},
    {"train_only_bn", "training batch normalisation alone"},
    {"truth", "a layer's output as the truth"},
};

constexpr std::pair<LayerKind, LackingKey> kLackingOwnKeys[] = {
    {LayerKind::convolutional, {"antialiasing", "blurring before a stride"}},
    {LayerKind::convolutional, {"assisted_excitation", "assisted excitation"}},
    {LayerKind::convolutional, {"bin_output", "XNOR convolutions"}},
    {LayerKind::convolutional, {"binary", "binary weights"}},
    {LayerKind::convolutional, {"cbn", "batch normalisation across passes"}},
    {LayerKind::convolutional, {"coordconv", "coordinates as channels"}},
    {LayerKind::convolutional, {"grad_centr", "centralised gradients"}},
    {LayerKind::convolutional, {"reverse", "rescaled gradients"}},
    {LayerKind::convolutional, {"rotate", "deformed filters"}},
    {LayerKind::convolutional, {"share_index", "shared weights", ""}},
    {LayerKind::convolutional, {"stretch", "deformed filters"}},
    {LayerKind::convolutional, {"stretch_sway", "deformed filters"}},
    {LayerKind::convolutional, {"sway", "deformed filters"}},
    {LayerKind::convolutional, {"xnor", "XNOR convolutions"}},
    {LayerKind::maxpool, {"antialiasing", "blurring before a stride"}},
    {LayerKind::maxpool, {"maxpool_depth", "pooling across channels"}},
    {LayerKind::maxpool, {"maxpool_zero_nonmax", "pooling that only zeroes the smaller values"}},
    {LayerKind::shortcut, {"weights_normalization", "weighted shortcuts", "none"}},
    {LayerKind::dropout, {"dropblock", "dropping whole blocks"}},
    {LayerKind::softmax, {"spatial", "a softmax for each pixel"}},
    {LayerKind::softmax, {"tree", "a softmax over a hierarchy of classes", ""}},
    {LayerKind::cost, {"noobj", "a weight for absent classes", "1"}},
    {LayerKind::cost, {"ratio", "learning from the largest errors alone"}},
    {LayerKind::cost, {"thresh", "learning from the largest errors alone"}},
};

constexpr auto kIgnoredNetKeys = std::to_array<std::string_view>(
    {// The preparation and augmentation of images.
     "angle", "aspect", "blur", "center", "cutmix", "exposure", "flip", "gaussian_noise", "hue",
     "letter_box", "max_crop", "max_ratio", "min_crop", "min_ratio", "mixup", "mosaic",
     "mosaic_bound", "random", "resize_step", "saturation",
     // The use of a GPU, and what is printed.
     "dynamic_minibatch", "loss_scale", "max_chart_loss", "optimized_memory",
     "show_receptive_field", "use_cuda_graph", "workspace_size_limit_mb",
     // Settings of features that are refused, and keys that nothing reads.
     "augment_speed", "b1", "b2", "badlabels_rejection_percentage", "contrastive_color",
     "contrastive_jit_flip", "eps", "equidistant_point", "learning_rate_min", "notruth",
     "num_sigmas_reject_badlabels", "seen", "seq_scales", "sgdr_cycle", "sgdr_mult"});

constexpr auto kIgnoredLayerKeys = std::to_array<std::string_view>(
    {"angle", "dontsave", "dot", "dropblock_size_abs", "dropblock_size_rel", "exposure",
     "out_channels", "saturation", "shift", "stream", "wait_stream"});

void refuse_if_used(CfgSection& section, const LackingKey& lacking) {
  section.refuse_feature(lacking.key, lacking.neutral, lacking.feature);
}

uint32_t whole_number(CfgSection& section, std::string_view key) {
  uint32_t value = 0;
  section.read(key, value);
  return value;
}

}  // namespace

void refuse_lacking_layer(const CfgSection& section) {
  for (const auto& [name, feature] : kLackingLayers) {
    if (section.name() == name) {
      section.refuse({}, fmt::format("edgevp does not support {} ([{}])", feature, name));
    }
  }
}

void refuse_lacking_activation(CfgSection& section) {
  if (std::ranges::count(kLackingActivations, to_lower(section.text("activation"))) != 0) {
    section.refuse_feature("activation", "", "activations across channels");
  }
}

void finish_net(CfgSection& net, std::vector<std::string>& ignored, Notices& notices) {
  for (const LackingKey& lacking : kLackingNetKeys) {
    refuse_if_used(net, lacking);
  }
  net.finish(kIgnoredNetKeys, ignored, notices);
}

void finish_layer(CfgSection& section, LayerKind kind, std::vector<std::string>& ignored,
                  Notices& notices) {
  for (const LackingKey& lacking : kLackingLayerKeys) {
    refuse_if_used(section, lacking);
  }
  for (const auto& [owner, lacking] : kLackingOwnKeys) {
    if (owner == kind) {
      refuse_if_used(section, lacking);
    }
  }
  section.finish(kIgnoredLayerKeys, ignored, notices);
}

void note_differences(const plan::Network& network, std::span<CfgSection> sections,
                      Notices& notices) {
  const auto note_first = [&](std::string_view key, std::string_view text, auto applies) {
    for (uint32_t index = 0; index < sections.size(); ++index) {
      if (applies(network.layers[index], index)) {
        notices.push_back(fmt::format("{}: {}", sections[index].place(key), text));
        return;
      }
    }
  };
  using Layer = const plan::Layer&;

  note_first("batch_normalize",
             "batch normalisation divides by sqrt(variance) + 1e-6, as the original Darknet does; "
             "AlexeyAB's and hank-ai's divide by sqrt(variance + 1e-5), so weights from them may "
             "give other outputs",
             [](Layer layer, uint32_t) { return layer.batch_normalize; });
  note_first({},
             "[dropout] has no probability, so it is the original Darknet's 0.5; the default of "
             "AlexeyAB's and hank-ai's is 0.2",
             [&](Layer layer, uint32_t index) {
               return layer.kind == LayerKind::dropout && !sections[index].has("probability");
             });
  note_first("type", "the cost is L1, as in the original Darknet; AlexeyAB's takes that for sse",
             [](Layer layer, uint32_t) {
               return layer.kind == LayerKind::cost && layer.cost == plan::CostKind::l1;
             });
  note_first(
      "stopbackward",
      "stopbackward holds for the whole run, as on Darknet's CPU; the GPU code of "
      "AlexeyAB's and hank-ai's thaws the layers after that many steps",
      [&](Layer, uint32_t index) { return whole_number(sections[index], "stopbackward") > 1; });
  note_first("dont_update",
             "dont_update freezes the layer for the whole run; the GPU code of AlexeyAB's and "
             "hank-ai's thaws it after that many steps",
             [&](Layer layer, uint32_t) { return layer.frozen != 0; });

  const uint32_t first_learner = plan::first_backward_layer(network);
  const bool decays =
      network.schedule.decay > 0 &&
      std::ranges::any_of(network.used_layers().first(first_learner), [](Layer layer) {
        return layer.has_weights() && layer.learning_rate != 0;
      });
  note_first("stopbackward",
             "stopbackward stops only the gradients: as in the original Darknet, the weights up to "
             "this layer still decay. To freeze a layer, give it dont_update=1",
             [&](Layer, uint32_t index) { return decays && index + 1 == first_learner; });
}

}  // namespace edgevp::formats

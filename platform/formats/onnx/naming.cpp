#include "platform/formats/onnx/naming.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace edgevp::formats::importer {
namespace {

using plan::Learnt;

/// `conv1.weight` gives `conv1`, and Keras's `dense/MatMul/ReadVariableOp:0` gives `dense`.
std::string owner_of(const std::string& initializer) {
  for (const std::string_view ending :
       {".weight", "_weight", ".bias", "_bias", ".kernel", "/kernel"}) {
    if (initializer.ends_with(ending)) {
      return initializer.substr(0, initializer.size() - ending.size());
    }
  }
  const size_t read = initializer.find("/ReadVariableOp");
  return read == std::string::npos
             ? initializer
             : initializer.substr(0, std::min(read, initializer.rfind('/', read - 1)));
}

/// PyTorch's older exporter writes `/layer1/layer1.0/conv1/Conv` for `layer1.0.conv1`.
std::string module_of(const Node& node) {
  if (!node.name.starts_with('/')) {
    return node.module;
  }
  std::vector<std::string_view> steps = split(std::string_view(node.name).substr(1), "/");
  steps.pop_back();
  std::string path;
  for (size_t index = 0; index < steps.size(); ++index) {
    if (index + 1 == steps.size() ||
        !steps[index + 1].starts_with(std::string(steps[index]) + ".")) {
      path += fmt::format("{}{}", path.empty() ? "" : ".", steps[index]);
    }
  }
  return path;
}

std::string name_of(const Draft& draft) {
  for (const Learnt array : {Learnt::weights, Learnt::scales, Learnt::biases}) {
    const Tensor* initializer = draft[array].initializer;
    if (initializer == nullptr) {
      continue;
    }
    if (draft.layer.kind == plan::LayerKind::parameter) {
      return initializer->name;
    }
    // A merged initializer has the name of only one of its owners.
    if (const std::string module = module_of(*draft.node);
        !is_generated(initializer->name) &&
        (module.empty() || initializer->name.starts_with(module))) {
      return owner_of(initializer->name);
    }
  }
  const std::string module = module_of(*draft.node);
  std::string own = to_lower(draft.type.substr(0, draft.type.find('+')));
  if (!module.empty()) {
    return draft.layer.has_weights() || draft.layer.has_batch_norm() ||
                   draft.layer.kind == plan::LayerKind::layer_norm
               ? module
               : module + "." + own;
  }
  const std::string& node = draft.node->name;
  const std::string name = node.substr(node.starts_with("node_") ? 5
                                       : node.starts_with('/')   ? 1
                                                                 : 0);
  return own == "rearrange" || own == "constant" ? name + "." + own : name;
}

/// Names go into lists with commas, and onto terminals.
std::string plain(std::string name) {
  constexpr size_t kMostBytes = 200;
  name.resize(std::min(name.size(), kMostBytes));
  std::ranges::replace_if(
      name,
      [](unsigned char c) { return c <= ' ' || c >= 0x7f || c == ',' || c == '*' || c == '='; },
      '_');
  // A number would be taken for a layer's.
  return std::ranges::all_of(name, [](char c) { return is_digit(c) || c == '-'; }) ? "layer_" + name
                                                                                   : name;
}

/// The exporters' names give it away.
bool has_folded_batch_norm(const Draft& draft) {
  const Tensor* weights = draft[Learnt::weights].initializer;
  return draft.layer.has_weights() && weights != nullptr &&
         (draft.node->outputs[0].starts_with("getitem") ||
          weights->name.starts_with("onnx::Conv") ||
          weights->name.find("_fused_bn") != std::string::npos);
}

}  // namespace

std::vector<OnnxLayer> name_layers(const std::vector<Draft>& drafts) {
  std::vector<OnnxLayer> layers;
  std::set<std::string> taken;
  for (const Draft& draft : drafts) {
    const std::string name = plain(name_of(draft));
    OnnxLayer& layer = layers.emplace_back(OnnxLayer{.name = name, .type = draft.type});
    for (int copy = 2; !taken.insert(layer.name).second; ++copy) {
      layer.name = fmt::format("{}_{}", name, copy);
    }
    for (const Learnt array : {Learnt::weights, Learnt::scales, Learnt::biases}) {
      if (draft[array].initializer != nullptr) {
        layer.parameter_names.push_back(draft[array].initializer->name);
      }
    }
  }
  return layers;
}

Notices export_notices(const File& file, const Survey& survey, const std::vector<Draft>& drafts,
                       const plan::Network& network) {
  Notices notices;
  if (file.outputs.size() > 1) {
    notices.push_back(fmt::format("the model has {} outputs; only the first, {}, is used",
                                  file.outputs.size(), in_quotes(file.outputs[0])));
  }
  if (!survey.doubtful_constants.empty()) {
    notices.push_back("these initializers are taken as constants, and are not trained: " +
                      quoted_list(survey.doubtful_constants));
  }
  const std::string advice =
      file.producer == "pytorch"
          ? "; to export the model whole, use torch.onnx.export(model.eval(), (x,), "
            "\"model.onnx\", optimize=False)"
          : "; to avoid that, export the model without optimisation, in PyTorch with "
            "torch.onnx.export(..., optimize=False)";
  if (const auto folded = std::ranges::count_if(drafts, has_folded_batch_norm); folded != 0) {
    notices.push_back(fmt::format(
        "batch normalisation was folded into {} by the exporter, so the model trains without it{}",
        counted(folded, "layer"), advice));
  }
  std::vector<std::string> shared;
  for (size_t index = 0; index < drafts.size(); ++index) {
    for (const Learnt array : plan::kLearnt) {
      if (network.layers[index].ties[static_cast<size_t>(array)].is_set &&
          std::ranges::count(shared, drafts[index][array].initializer->name) == 0) {
        shared.push_back(drafts[index][array].initializer->name);
      }
    }
  }
  if (!shared.empty()) {
    notices.push_back(
        fmt::format("layers share {}, and are trained as tied: {}. An exporter may have merged "
                    "initializers that were only equal{}",
                    counted(shared.size(), "initializer"), quoted_list(shared), advice));
  }
  return notices;
}

}  // namespace edgevp::formats::importer

#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "platform/formats/text.h"
#include "sw/plan/network.h"

namespace edgevp::formats {

/// By its extension, in any case.
bool is_onnx_file(const std::filesystem::path& path);

/// What the file says about a layer that the firmware need not know.
struct OnnxLayer {
  std::string name;  ///< Unique; where the file shows it, the module's path: `layer1.0.conv1`.
  std::string type;  ///< The operators fused in it: `Conv+BatchNormalization+Relu`.
  std::vector<std::string> parameter_names;  ///< Of the initializers that it holds.
};

/// An ONNX file as a network.
class OnnxModel {
 public:
  /// Throws InputError, with file, node and cause, for a malformed or unsupported model.
  OnnxModel(const std::filesystem::path& path, uint32_t samples_per_step, Notices& notices);

  /// Resolved, and without a loss layer. The last layer gives the model's output, in the file's
  /// order of elements.
  plan::Network network;
  std::vector<OnnxLayer> layers;
  std::vector<float> parameters;     ///< The file's values, as `plan::parameter_layout` has them.
  std::vector<int64_t> input_shape;  ///< Of one sample, as the file has it.
  std::vector<int64_t> output_shape;
  /// The file's input is height x width x channels. The network's has channels first all the same.
  bool channels_last = false;
  /// The file ends in a Softmax over the classes, which `network` leaves out.
  bool ends_in_softmax = false;

  /// The file's trainable values: tied ones once, and absent biases not at all.
  uint64_t trained_count() const;

  /// The user's graph with these values of `parameters`, as the bytes of one file.
  std::string encode(std::span<const float> values) const;

 private:
  struct Origin;
  std::shared_ptr<const Origin> origin_;
};

}  // namespace edgevp::formats

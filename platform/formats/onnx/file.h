#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "platform/formats/input_file.h"

namespace onnx {
class ModelProto;
}

/// The parts of the reader of ONNX models. Only model.h is for use outside this folder.
namespace edgevp::formats::importer {

/// Limit of a model with its external data.
inline constexpr uint64_t kMaxModelBytes = 512 * kMebibyte;
inline constexpr size_t kMaxNodes = 65536;
inline constexpr size_t kMaxAxes = 12;
inline constexpr int64_t kFirstOpset = 8;
inline constexpr int64_t kLastOpset = 21;

using Dims = std::vector<int64_t>;
using Numbers = std::vector<double>;

/// Refuses dimensions that are negative, too many or too large.
int64_t element_count(const Dims& dims);
/// `[2, 3]`.
std::string shown(const Dims& dims);

enum class Type : uint8_t { float32, other_real, whole, truth };

/// For one of ONNX's codes. Refuses strings, complex numbers and the like.
Type type_of(int64_t code);

struct Tensor {
  std::string name;
  Type type = Type::float32;
  Dims dims;
  std::shared_ptr<const Numbers> numbers;
  /// Whether it was a parameter of the module, if PyTorch has left word of that.
  std::optional<bool> was_parameter;
};

struct Node;

struct Attribute {
  Numbers numbers;
  std::string text;
  std::optional<Tensor> tensor;
  std::vector<Node> nodes;           ///< Of a graph.
  std::vector<std::string> results;  ///< Of a graph.
};

struct Node {
  std::string name;    ///< Its first output's, if it has none.
  std::string type;    ///< With its domain, unless that is the standard one.
  std::string module;  ///< The path of the PyTorch module that it comes from, if the file says.
  /// An omitted one is empty. What the node's graphs read from outside them comes last.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::map<std::string, Attribute> attributes;
};

/// A new value for an initializer.
struct Replacement {
  std::string name;
  std::vector<float> values;
  /// If set, `name` is this node's input, and only the node is to see the new value.
  const Node* reader = nullptr;
  size_t input = 0;
};

/// An ONNX file with one input, as plain data.
class File {
 public:
  /// Throws InputError.
  explicit File(const std::filesystem::path& path);

  int64_t opset = 0;
  std::string producer;
  /// By PyTorch's older exporter, which gives an initializer a name only if the module did.
  bool is_torchscript = false;
  std::string input;
  Dims input_dims;  ///< A free batch is zero.
  std::vector<std::string> outputs;
  std::map<std::string, Tensor> initializers;
  std::vector<Node> nodes;

  /// The file with the new values and its external data inside it, set for inference.
  std::string encode(const std::vector<Replacement>& replacements) const;

 private:
  void read_graph();

  std::shared_ptr<onnx::ModelProto> proto_;
};

}  // namespace edgevp::formats::importer

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/formats/onnx/builder.h"

namespace edgevp::formats::importer {

struct Survey;

/// The graph's values so far, by name.
class Scope {
 public:
  Scope(const File& model, const Survey& findings, Builder& builder)
      : file(model), survey(findings), build(builder) {}

  const File& file;
  const Survey& survey;
  Builder& build;
  /// If not one, an initializer with so many equal rows is one row that an exporter has expanded to
  /// its fixed batch, as PyTorch's does with a class token.
  int64_t expanded_to = 1;
  std::map<std::string, Value> values;
  std::map<std::string, std::vector<Value>> sequences;

  const Value& value(const std::string& name);
  /// Gives the node's outputs their values. An InputError gains the node's name.
  void run(const Node& node);
};

/// What an operator is given. Whole numbers are clamped to 2^31 either way, so that products of
/// two are safe.
struct Call {
  const Node& node;
  Scope& scope;
  Builder& build;

  int64_t opset() const { return scope.file.opset; }

  bool has_input(size_t index) const;
  const Value& input(size_t index = 0) const;
  /// Of an input that is a constant.
  Numbers numbers(size_t index) const { return build.numbers_of(input(index)); }
  Dims integers(size_t index) const;
  void set_output(size_t index, const Value& value) const;

  // Attributes.
  bool has(const std::string& name) const { return node.attributes.contains(name); }
  const Attribute& attribute(const std::string& name) const;
  float real(const std::string& name, float otherwise) const;
  int64_t integer(const std::string& name, int64_t otherwise) const;
  std::string text(const std::string& name, const std::string& otherwise) const;
  Dims list(const std::string& name, const Dims& otherwise = {}) const;

  // What is an attribute in early opsets, and an input in later ones.
  std::optional<Dims> list_or_input(const std::string& name, size_t index) const;
  float real_or_input(const std::string& name, size_t index, float otherwise) const;
};

/// Counts a negative axis from the end.
size_t checked_axis(int64_t axis, size_t rank);
/// The same for several, which must differ.
AxisList checked_axes(const Dims& axes, size_t rank);

/// Sets of a node's inputs, as bits.
using InputSet = uint32_t;
inline constexpr InputSet kAllInputs = ~0U;
inline constexpr InputSet kFirstInput = 1;
inline constexpr InputSet kSecondInput = 2;
inline constexpr InputSet kLaterInputs = ~kFirstInput;

constexpr bool contains(InputSet set, size_t input) {
  return (set >> std::min<size_t>(input, 31) & 1) != 0;
}

struct Operator {
  std::function<Value(const Call&)> run;  ///< Gives the first output.
  InputSet constants = 0;                 ///< Must be known before the samples are.
  InputSet weights = 0;                   ///< An initializer here is trained, however small.
  InputSet untrained = 0;                 ///< Constants, unless they depend on the samples.
  InputSet unread = 0;                    ///< Only their shapes or types count.
};

using Operators = std::map<std::string, Operator, std::less<>>;

/// By their types.
const Operators& all_operators();

Operators arithmetic_operators();
Operators logic_operators();
Operators shape_operators();
Operators layer_operators();
Operators window_operators();

/// An array with a number for each channel of `value`, in the shape that broadcasts to it.
Value for_each_channel(Builder& build, const Value& array, const Value& value);

/// A normalisation that is spelled out, if the call is the division that ends one.
std::optional<Value> spelled_out_layer_norm(const Call& call);

}  // namespace edgevp::formats::importer

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "platform/formats/onnx/file.h"

/// Each value of the graph is a strided view of a constant or of a layer's output. Reshaping,
/// transposing, slicing and repeating change only the view, and move nothing.
namespace edgevp::formats::importer {

/// Thrown where a sample's result would depend on the other samples, or on its place among them.
struct MixesSamples {};

/// One factor of an axis.
struct Piece {
  int64_t extent = 1;
  int64_t step = 0;  ///< Zero repeats a value.
  /// It counts the samples. They lie side by side in each value of a layer, so it has no step, and
  /// a network whose values all keep it whole is the same network for any batch.
  bool is_batch = false;
};

/// Its pieces, slowest first.
using Axis = std::vector<Piece>;
using AxisList = std::vector<size_t>;

struct Value {
  static constexpr int kInput = -1;
  static constexpr int kConstant = -2;

  int layer = kConstant;
  std::vector<Axis> axes;
  int64_t start = 0;
  std::shared_ptr<const Numbers> numbers;  ///< Of a constant.
  Type type = Type::float32;
  double scale = 1;  ///< A factor that is left to the matrix product which reads the value.

  bool is_constant() const { return layer == kConstant; }
  size_t rank() const { return axes.size(); }
  int64_t dim(size_t axis) const;
  Dims dims() const;
  int64_t size() const { return element_count(dims()); }
  /// The elements that are not repeats, in one sample.
  int64_t distinct() const;
  size_t batch_pieces() const;
  /// Set for a constant that has the same number everywhere.
  std::optional<double> uniform() const;
};

int64_t extent_of(const Axis& axis);
bool has_batch(const Axis& axis);
/// With the fewest pieces.
Axis merged(const Axis& axis);
/// The axes from `first` up to `end`.
AxisList axis_range(size_t first, size_t end);
AxisList other_axes(size_t rank, const AxisList& axes);
/// Of an array in ONNX's order, whose last axis has this step.
std::vector<Axis> dense_axes(const Dims& dims, int64_t step = 1);

/// An axis along which the numbers do not change becomes a repeat.
Value constant(const Dims& dims, Numbers numbers, Type type = Type::float32);
Value scalar(double number, Type type = Type::float32);
/// Where each element lies, in ONNX's order.
std::vector<int64_t> offsets_of(const Value& value);

/// These give nothing if no view of the same storage will do.
std::optional<Value> reshaped_view(Value value, const Dims& dims);
std::optional<Value> sliced_view(Value value, size_t axis, int64_t first, int64_t count,
                                 int64_t step);

Value transposed(const Value& value, const AxisList& order);
Value swapped(Value value, size_t first, size_t second);
/// With a new axis of size one.
Value unsqueezed(Value value, size_t axis);
/// Without these axes, which have size one.
Value squeezed(Value value, const AxisList& axes);
/// NumPy's rule. Throws InputError if the shapes do not fit.
Dims broadcast_dims(const Dims& first, const Dims& second);
/// `dims` is a result of `broadcast_dims`.
Value expanded(Value value, const Dims& dims);

/// Cuts one axis, of one size, into the same pieces in all the values. Returns whether it can.
bool cut_alike(std::span<Value* const> values, size_t axis);

}  // namespace edgevp::formats::importer

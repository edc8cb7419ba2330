#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "platform/formats/onnx/arithmetic.h"
#include "platform/formats/onnx/draft.h"
#include "platform/formats/onnx/view.h"

namespace edgevp::formats::importer {

/// A value that fills its layer's output as [outer][length][inner], with some chosen axes in the
/// middle. That is the form in which layers with `groups` and `repeats` read their input.
struct Slab {
  Value value;
  AxisList axes;
  int64_t outer = 1;
  int64_t length = 1;
  int64_t inner = 1;
};

/// What a layer asks of the chosen axes. Each includes those before it.
enum class Need : uint8_t { adjacent, slowest, in_order };

/// Computes with values: on the host where all are constants, and else by drafting layers.
/// Shapes that do not fit throw InputError.
class Builder {
 public:
  /// Limit of the layers before fusion.
  static constexpr size_t kMaxDrafts = 16384;

  /// `budget` is how many numbers the host may hold for constants and for copies of weights.
  Builder(int64_t input_size, int64_t budget, const Unshareable& unshareable)
      : input_size_(input_size), budget_(budget), unshareable_(unshareable) {}

  std::vector<Draft> drafts;
  const Node* node = nullptr;  ///< For which layers are being drafted.

  // Constants and weights.
  void spend(int64_t numbers);
  Numbers numbers_of(const Value& value);
  Value fold(const Value& first, const Value& second, Type type,
             const std::function<double(double, double)>& function);
  /// If `copies` is not one, the first axis has so many equal rows, which are learnt as one.
  Value weights(const Tensor& initializer, int64_t copies);
  /// The value in ONNX's order, if a layer can hold it as an array of its own.
  std::optional<Array> array_of(const Value& value);

  // Moving values.
  Value reshape(const Value& value, const Dims& dims);
  Value slice(const Value& value, size_t axis, int64_t first, int64_t count, int64_t step = 1);
  /// The elements at these places of the axis.
  Value take(const Value& value, size_t axis, const std::vector<int64_t>& places);
  Value concat(std::vector<Value> values, size_t axis);
  Value pad(Value value, const Dims& before, const Dims& after, float fill);
  /// Makes the value the whole output of a layer, with its axes in their order.
  Value in_order(Value value);
  /// The same in any order.
  Value packed(Value value);
  Slab slab(Value value, const AxisList& axes, Need need);

  // Computing.
  Value apply(const Value& value, Function function);
  Value combine(plan::Operation operation, const Value& first, const Value& second);
  /// The axes stay, with size one.
  Value sum(Value value, const AxisList& axes, double factor);
  /// As NumPy's matmul.
  Value product(Value first, Value second);
  /// Replaces the axis by its product with a constant matrix of [old size, new size].
  Value blend(const Value& value, size_t axis, const Value& matrix);

  /// Drafts a layer that reads the slab and keeps its shape.
  Value add(Draft draft, const Slab& slab);
  /// The same for one that gives the chosen axes these sizes.
  Value add(Draft draft, const Slab& slab, const Dims& dims);

 private:
  /// One loop of a walk, with its step in each tensor.
  struct Loop {
    int64_t extent = 1;
    int64_t first = 0;
    int64_t second = 0;
    int64_t output = 0;
  };
  using Pieces = std::vector<Piece*>;

  /// The last `fixed` loops are not merged with others.
  static plan::Walk walk_of(const std::vector<Loop>& loops, int64_t first_start,
                            int64_t second_start, size_t fixed = 0);
  /// All but the batch.
  static Pieces pieces_of(Value& value, const AxisList& axes);
  static Pieces pieces_of(Value& value) { return pieces_of(value, axis_range(0, value.rank())); }
  static void sort_slowest_first(Pieces& pieces);
  static void require_one_sample(const Value& value, const AxisList& axes);

  int append(Draft draft);
  int append_walk(plan::Layer layer, std::vector<int> sources, int64_t size);
  int64_t size_of(int layer) const { return layer < 0 ? input_size_ : drafts[layer].size; }
  bool is_weights(const Value& value) const;
  /// Gives a constant a layer.
  Value in_layer(Value value);
  /// Makes the value a layer's whole output, with these of its pieces in this order.
  void store(Value& value, const Pieces& order);
  void store_at_once(Value& value, const Pieces& order);
  /// As `in_order`, but an axis that only repeats stays so: it may yet stand for the batch.
  Value simplified(const Value& value);
  /// Gives these axes the same pieces in all the values, and the batch the same place.
  void align(std::span<Value* const> values, const AxisList& axes);
  /// The value that has the most to say about the order in memory of a result.
  size_t leader(std::span<Value* const> values) const;
  Value take_constants(const Value& value, size_t axis, const std::vector<int64_t>& places);
  Value concat_constants(const std::vector<Value>& values, size_t axis);
  Value elementwise(plan::Operation operation, Value first, Value second);
  std::optional<Value> connected(const Value& value, const Value& matrix);
  Value matmul(Value first, Value second, double factor);

  int64_t input_size_;
  int64_t budget_;
  int64_t spent_ = 0;
  const Unshareable& unshareable_;
};

}  // namespace edgevp::formats::importer

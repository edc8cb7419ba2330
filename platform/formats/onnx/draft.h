#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "platform/formats/onnx/file.h"
#include "sw/plan/network.h"

namespace edgevp::formats::importer {

/// The first values of one of a layer's arrays. Empty if the model has none for it.
struct Array {
  std::vector<float> values;
  const Tensor* initializer = nullptr;  ///< Null for constants, which are not trained.
  std::vector<uint32_t> positions;      ///< Of each value in the initializer.

  uint32_t copies = 1;  ///< The initializer is so many equal rows, and positions are in the first.

  bool empty() const { return values.empty(); }
  Array at(const std::vector<int64_t>& offsets) const;
};

/// The input of BatchNormalization that is the mean. The variance follows.
inline constexpr size_t kFirstStatistic = 3;

/// A layer, before it is known whether the network needs it and what is fused into it.
struct Draft {
  plan::Layer layer;
  std::vector<int> sources;  ///< Earlier drafts, or `Value::kInput`.
  int64_t size = 0;          ///< Of its output for one sample, with its repeats.
  std::array<Array, plan::kLearnt.size()> arrays;
  std::string type;            ///< The operators that it stands for, for the user.
  const Node* node = nullptr;  ///< The first of them; null for an initializer.
  const Node* last_node = nullptr;
  const Node* batch_norm = nullptr;              ///< The node whose rolling statistics it keeps.
  std::array<std::vector<float>, 2> statistics;  ///< The mean and the variance.

  Array& operator[](plan::Learnt array) { return arrays[static_cast<size_t>(array)]; }
  const Array& operator[](plan::Learnt array) const { return arrays[static_cast<size_t>(array)]; }
};

/// Initializers that layers read in different orders, so that ties cannot keep copies of them
/// equal. Each stays in one `parameter` layer.
using Unshareable = std::set<const Tensor*>;

/// Whether another layer may keep its own copy of what this one gives.
bool can_be_held(const Draft& draft, const Unshareable& unshareable);

/// Fuses what belongs together, and keeps only the drafts that `last` needs.
std::vector<Draft> fused(std::vector<Draft> drafts, int last, const Unshareable& unshareable);

}  // namespace edgevp::formats::importer

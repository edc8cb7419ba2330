#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "platform/formats/onnx/file.h"

namespace edgevp::formats::importer {

/// What the graph's connections tell, before any shape is known.
struct Survey {
  /// Throws InputError for a cycle, an undefined name, or all the unsupported operators at once.
  explicit Survey(const File& file);

  std::vector<const Node*> nodes;  ///< That the first output needs, each after its sources.
  std::map<std::string, const Node*> producers;
  std::map<std::string, std::vector<const Node*>> readers;  ///< Among `nodes`.
  std::set<const Tensor*> trained;
  /// Initializers that are taken as constants, although their author may have meant otherwise.
  std::vector<std::string> doubtful_constants;
  /// Whether the input is height x width x channels.
  bool channels_last = false;

  /// The node of this type that gives the value, through any casts; or null.
  const Node* producer(const std::string& name, std::string_view type) const;
  /// The name before any casts.
  const std::string& original(const std::string& name) const;
};

/// Whether an exporter made the name up.
bool is_generated(const std::string& name);

}  // namespace edgevp::formats::importer

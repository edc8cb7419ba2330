#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/formats/number.h"

namespace edgevp::formats {

/// What a network's inputs and outputs stand for. The training data decides it, and a weights file
/// has no room for it, so it is stored beside the weights.
struct Meaning {
  /// A column of a table. Its value is `mean + scale x the network's value`.
  struct Column {
    std::string name;       ///< Empty if the table has no header.
    uint32_t position = 0;  ///< From 0.
    double mean = 0;
    double scale = 1;
  };
  struct Class {
    std::string name;             ///< Empty if the output has no class.
    std::optional<double> value;  ///< If the class is a number.
    bool is_trained = false;      ///< Training had samples of it.
  };

  std::vector<Class> classes;  ///< One for each output of a classifier.

  // The rest describes a table.
  std::vector<Column> inputs;
  std::vector<Column> targets;
  bool is_raw = false;  ///< Values are not standardised.
  uint32_t width = 0;   ///< The columns, those that are ignored included.
  std::optional<NumberFormat> numbers;
  uint32_t table_checksum = 0;  ///< Of the inputs of all rows.
  double held_out = 0;          ///< The share of them that training did not see.

  bool empty() const { return classes.empty() && inputs.empty(); }
};

/// What is known of the weights that data is loaded for.
struct Prior {
  std::string weights;  ///< Empty if they are drawn afresh.
  Meaning meaning;      ///< Empty if none lies beside them.
  /// The share of its table that their training held out, if that is on record.
  std::optional<double> held_out;
};

/// `final.weights.meaning.json` for `final.weights`, gzipped or not.
std::filesystem::path meaning_file(const std::filesystem::path& weights);

/// Throws InputError if the file beside the weights is malformed, or belongs to other weights.
Prior read_prior(const std::filesystem::path& weights);

/// Writes weights, plain or sealed, and beside them their meaning, if they have one.
void write_weights(const std::filesystem::path& path, std::string_view contents,
                   const Meaning& meaning);

}  // namespace edgevp::formats

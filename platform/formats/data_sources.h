#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "platform/formats/dataset.h"

/// The readers behind `load_dataset`. Each fills the splits that are asked for and that exist.
namespace edgevp::formats {

/// One call of `load_dataset`: what is wanted, and what has been loaded so far.
struct DataLoad {
  const DataRequest& request;
  const plan::Network& network;
  Dataset dataset;
  Prior prior;
  /// One more than the highest label of a source whose labels are the outputs' numbers.
  uint32_t numbered_classes = 0;

  bool is_for_training() const { return request.max_train != 0; }

  /// Refuses `count` samples of `bytes_per_value` for each input if they exceed the request's
  /// limit.
  void check_size(std::string_view file, uint64_t count, uint64_t bytes_per_value) const;
  /// Refuses a class number for which the network has no output.
  void check_label(std::string_view file, uint64_t sample, uint32_t label) const;
};

/// Each returns false, and does nothing, if the folder holds no files of its kind.
bool load_idx_folder(const std::filesystem::path& folder, DataLoad& load);
bool load_cifar_folder(const std::filesystem::path& folder, DataLoad& load);

bool is_darknet_data_file(const std::filesystem::path& path);
void load_darknet_data(const std::filesystem::path& path, DataLoad& load);

void load_csv(const std::filesystem::path& path, DataLoad& load);

bool holds_arrays(const std::filesystem::path& path);
void load_arrays(const std::filesystem::path& path, DataLoad& load);

/// Turns each sample of `values`, a matrix of `rows` x `columns`, into its transpose.
template <typename Value>
void transpose_samples(std::vector<Value>& values, size_t rows, size_t columns) {
  std::vector<Value> sample(rows * columns);
  for (size_t first = 0; first < values.size(); first += sample.size()) {
    std::copy_n(&values[first], sample.size(), sample.begin());
    for (size_t at = 0; at < sample.size(); ++at) {
      values[first + at % columns * rows + at / columns] = sample[at];
    }
  }
}

inline void put_channels_first(Split& split, plan::Shape shape) {
  transpose_samples(split.pixels, shape.pixels(), shape.channels);
  transpose_samples(split.features, shape.pixels(), shape.channels);
}

/// The paths in a folder, sorted; none if it cannot be read.
std::vector<std::filesystem::path> list_folder(const std::filesystem::path& folder);

/// The lines of a list of names or paths, without blank lines, comments and quotes.
std::vector<std::string> read_list(const std::filesystem::path& path);

/// `28x28x1`: width, height and channels, as Darknet prints them.
std::string to_string(plan::Shape shape);

}  // namespace edgevp::formats

#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "platform/formats/meaning.h"
#include "platform/formats/text.h"
#include "sw/plan/network.h"

/// Training and test data from any supported source, in the form that the firmware reads.
namespace edgevp::formats {

inline constexpr uint32_t kAllSamples = UINT32_MAX;
inline constexpr double kUsualHeldOut = 0.2;

struct DataRequest {
  /// `fashion-mnist`, a folder of IDX or CIFAR-10 files, a Darknet data file, a CSV file,
  /// an .npz or .npy file, or a folder of .npy files.
  std::string source;

  /// How many samples to load from the start of each split; 0 leaves the split alone.
  uint32_t max_train = kAllSamples;
  uint32_t max_test = kAllSamples;
  /// The inputs of one split may take this much memory; more is refused before it is read.
  uint64_t max_bytes = uint64_t{16} << 30;

  std::filesystem::path root;  ///< `--data-root`: where to look first for lists and images.

  /// `--target`: CSV columns by name or by number from 1, such as `vx,vy` or `8-9`.
  std::string target_columns;
  std::string ignored_columns;      ///< `--ignore`: CSV columns that are neither input nor target.
  double held_out = kUsualHeldOut;  ///< `--held-out`: the share of a CSV's rows kept for the test.
  /// `--test-data`: a second CSV file to test on, in place of held-out rows.
  std::filesystem::path test_file;
  bool raw = false;                ///< `--raw`: a CSV's values are not standardised.
  bool is_held_out_given = false;  ///< The user gave `held_out`, though it may be the usual one.
  std::vector<uint64_t> sample_shape;  ///< Of the input, if the network's file gives one.
  /// That file has its channels last, so rows of a table do too, and so do its own outputs.
  bool channels_last = false;

  bool names_held_out() const { return is_held_out_given || held_out != kUsualHeldOut; }
};

/// Samples lie one after another. One of `pixels` and `features` is filled, and one of `labels`
/// and `targets`.
struct Split {
  uint32_t count = 0;      ///< Samples loaded.
  uint32_t available = 0;  ///< Samples that the source offers; 0 if the split was not asked for.

  std::vector<uint8_t> pixels;  ///< [sample][channel][row][column]; to be divided by 255.
  std::vector<float> features;  ///< As `Dataset::input_columns` scales them.
  std::vector<uint32_t> labels;
  std::vector<float> targets;  ///< [sample][output]; as `Dataset::target_columns` scales them.

  /// An image's path or a CSV line's number. Empty where samples are only known by their index.
  std::vector<std::string> names;

  std::span<const std::byte> input_bytes() const {
    return pixels.empty() ? std::as_bytes(std::span(features)) : std::as_bytes(std::span(pixels));
  }
  std::span<const std::byte> truth_bytes() const {
    return labels.empty() ? std::as_bytes(std::span(targets)) : std::as_bytes(std::span(labels));
  }
};

/// A column of a CSV file: its value is `mean + scale x standardised value`.
struct ColumnScale {
  std::string name;
  double mean = 0;
  double scale = 1;
};

struct Dataset {
  Split train;
  Split test;  ///< Empty, with a warning, if the source has no test samples.

  std::vector<std::string> class_names;     ///< One for each output; empty for a regression.
  std::vector<ColumnScale> target_columns;  ///< One for each output of a regression.
  std::vector<ColumnScale> input_columns;   ///< One for each input that comes from a CSV file.

  Notices notices;   ///< What was assumed or converted.
  Notices warnings;  ///< What is missing or was left out.

  Meaning meaning;  ///< To be stored beside weights that are trained on this.
  /// Test samples may be of classes that have no output. Their labels follow the last output's.
  std::vector<std::string> unseen_classes;
  bool reconstructs_images = false;  ///< The targets are the inputs: pixels over 255, or floats.
  bool is_scored = true;  ///< False if the outputs cannot be the classes: accuracy means nothing.

  bool is_regression() const { return !target_columns.empty(); }
};

/// Loads the data for a resolved network, and for weights of which `prior` is known. Throws
/// InputError if the data is malformed, does not fit the network, has no training samples, or has
/// no test samples when only those are asked for.
Dataset load_dataset(const DataRequest& request, const plan::Network& network,
                     const Prior& prior = {});

}  // namespace edgevp::formats

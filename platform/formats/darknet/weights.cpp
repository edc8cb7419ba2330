#include "platform/formats/darknet/weights.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>
#include <cstring>

#include "models/common/error.h"
#include "platform/formats/input_file.h"
#include "sw/plan/names.h"
#include "sw/plan/parameters.h"

namespace edgevp::formats {
namespace {

static_assert(std::endian::native == std::endian::little, "weights files are little-endian");

/// The part that all variants share. From version 0.2 on, a 64-bit Darknet adds a word to `seen`.
struct WeightsHeader {
  uint32_t major = 0;
  uint32_t minor = 2;
  uint32_t revision = 0;
  uint32_t seen = 0;

  bool is_plausible() const { return std::max({major, minor, revision}) < 0x1'0000; }
  bool may_have_long_seen() const {
    return major * 10 + minor >= 2 && major < 1000 && minor < 1000;
  }
  bool has_transposed_connected() const { return major > 1000 || minor > 1000; }
};

/// An array that a file holds.
struct StoredArray {
  uint32_t layer;
  const char* name;
  uint64_t offset;  ///< In the network's parameters.
  uint64_t count;
};

constexpr const char* kVarianceArray = "rolling variances";

void transpose(std::span<float> matrix, uint64_t rows) {
  const std::vector<float> source(matrix.begin(), matrix.end());
  const uint64_t columns = matrix.size() / rows;
  for (uint64_t row = 0; row < rows; ++row) {
    for (uint64_t column = 0; column < columns; ++column) {
      matrix[column * rows + row] = source[row * columns + column];
    }
  }
}

std::span<float> array_of(std::span<float> parameters, const plan::Network& network, uint32_t index,
                          plan::Extent plan::ParameterLayout::*array) {
  const plan::Extent extent = plan::parameter_layout(network.layers[index]).*array;
  return parameters.subspan(plan::parameter_offset(network, index) + extent.offset, extent.count);
}

class WeightsReader {
 public:
  WeightsReader(const std::filesystem::path& path, const Cfg& cfg, WeightsUse use, Notices& notices)
      : file_(path), cfg_(cfg), network_(cfg.network), notices_(notices) {
    for (uint32_t index = 0; index < network_.layer_count; ++index) {
      if (network_.layers[index].has_weights()) {
        list_arrays(index, use == WeightsUse::training);
      }
    }
  }

  Weights read() {
    read_header();
    read_body();
    if (header_.may_have_long_seen() && !has_short_seen()) {
      take_high_word_of_seen();
    }
    check_length();
    move_arrays_into_place();
    for (const StoredArray& array : arrays_) {
      check_values(array);
    }
    undo_transposition();
    return std::move(weights_);
  }

 private:
  void list_arrays(uint32_t index, bool may_skip) {
    ends_with_skipped_layer_ = may_skip && network_.layers[index].dont_load;
    if (ends_with_skipped_layer_) {
      return;
    }
    const plan::ParameterLayout layout = plan::parameter_layout(network_.layers[index]);
    const auto add = [&](const char* name, plan::Extent extent) {
      arrays_.push_back(
          {index, name, plan::parameter_offset(network_, index) + extent.offset, extent.count});
      needed_bytes_ += extent.count * sizeof(float);
    };
    add("biases", layout.biases);
    add("weights", layout.weights);
    if (layout.scales.count != 0 && may_skip && cfg_.layers[index].dont_load_scales) {
      unit_scale_layers_.push_back(index);
    } else if (layout.scales.count != 0) {
      add("scales", layout.scales);
      add("rolling means", layout.rolling_mean);
      add(kVarianceArray, layout.rolling_variance);
    }
    std::ranges::sort(arrays_, {}, &StoredArray::offset);
  }

  void read_header() {
    const size_t size = file_.read(&header_, sizeof header_);
    if (std::memcmp(&header_, kSealedMagic.data(), kSealedMagic.size()) == 0) {
      throw InputError(
          "{} holds sealed weights, which only the secure world can open; place the same layers on "
          "`secure` as when it was written",
          file_.name());
    }
    if (!header_.is_plausible()) {
      throw InputError("{} is not a Darknet weights file: it starts with no version number",
                       file_.name());
    }
    if (size < sizeof header_) {
      throw InputError("{} is truncated: it has {}, less than a header", file_.name(),
                       counted(size, "byte"));
    }
    weights_.images_seen = header_.seen;
  }

  /// Reads what the network needs, and one more word for `seen`, to the front of the parameters.
  void read_body() {
    std::vector<float>& words = weights_.parameters;
    if (file_.can_hold(sizeof header_ + needed_bytes_)) {
      words.resize(plan::parameter_count(network_) + 1);
      body_bytes_ = file_.read(words.data(), needed_bytes_ + sizeof(float));
    } else {
      words.resize(1);
      body_bytes_ = file_.read(words.data(), sizeof(float));
    }
    body_bytes_ += file_.skip_rest();
  }

  /// Whether a 32-bit Darknet wrote the file. Length alone would take a file that lost its last
  /// four bytes for one, so the first word must also look like a bias, not like the top of `seen`.
  bool has_short_seen() const {
    const std::vector<float>& words = weights_.parameters;
    if (arrays_.empty() || body_bytes_ == needed_bytes_ + sizeof(float)) {
      return body_bytes_ == 0;
    }
    const auto is_set = [](float word) { return std::bit_cast<uint32_t>(word) != 0; };
    const uint64_t zeros = std::ranges::find_if(words, is_set) - words.begin();
    const bool is_untrained = header_.seen == 0 && zeros == arrays_[0].count;
    return std::isnormal(words[0]) || (body_bytes_ == needed_bytes_ && is_untrained);
  }

  void take_high_word_of_seen() {
    std::vector<float>& words = weights_.parameters;
    weights_.images_seen |= uint64_t{std::bit_cast<uint32_t>(words[0])} << 32;
    words.erase(words.begin());
    body_bytes_ -= std::min(body_bytes_, sizeof(float));
  }

  void check_length() const {
    const std::string sizes = fmt::format("it holds {} bytes of parameters and {} needs {}",
                                          body_bytes_, cfg_.file, needed_bytes_);
    if (body_bytes_ > needed_bytes_ && ends_with_skipped_layer_) {
      notices_.push_back(fmt::format("{}: its last {} bytes are left unread, because of dontload",
                                     file_.name(), body_bytes_ - needed_bytes_));
    } else if (body_bytes_ > needed_bytes_) {
      throw InputError("{} is too long, so it belongs to another network: {}", file_.name(), sizes);
    }
    uint64_t end = 0;
    for (const StoredArray& array : arrays_) {
      const bool ends_before_layer = end != 0 && end == body_bytes_ &&
                                     array.offset == plan::parameter_offset(network_, array.layer);
      end += array.count * sizeof(float);
      if (ends_before_layer) {
        throw InputError(
            "{} is truncated or partial: {}; it ends just before {}. To train on from a partial "
            "file, set dontload=1 in the layers that it lacks",
            file_.name(), sizes, layer_name(array.layer));
      }
      if (end > body_bytes_) {
        throw InputError(
            "{} is truncated or belongs to another network: {}; it ends in the {} of {}",
            file_.name(), sizes, array.name, layer_name(array.layer));
      }
    }
  }

  /// Spreads the stored arrays out, last first, and fills the gaps that the file leaves.
  void move_arrays_into_place() {
    std::vector<float>& parameters = weights_.parameters;
    parameters.resize(plan::parameter_count(network_));
    float* const first = parameters.data();
    uint64_t stored = needed_bytes_ / sizeof(float);
    uint64_t gap_end = parameters.size();
    for (size_t index = arrays_.size(); index-- > 0;) {
      const StoredArray& array = arrays_[index];
      stored -= array.count;
      std::memmove(first + array.offset, first + stored, array.count * sizeof(float));
      std::fill(first + array.offset + array.count, first + gap_end, 0.0F);
      gap_end = array.offset;
    }
    std::fill(first, first + gap_end, 0.0F);
    for (const uint32_t index : unit_scale_layers_) {
      std::ranges::fill(array_of(parameters, network_, index, &plan::ParameterLayout::scales),
                        1.0F);
    }
  }

  void check_values(const StoredArray& array) const {
    const auto values = std::span(weights_.parameters).subspan(array.offset, array.count);
    const bool is_variance = std::string_view(array.name) == kVarianceArray;
    const auto bad = std::ranges::find_if(
        values, [&](float value) { return !std::isfinite(value) || (is_variance && value < 0); });
    if (bad != values.end()) {
      throw InputError(
          "{}: value {} of the {} of {} is {}; the file is damaged, or its training diverged",
          file_.name(), bad - values.begin(), array.name, layer_name(array.layer), *bad);
    }
  }

  void undo_transposition() {
    for (uint32_t index = 0; index < network_.layer_count; ++index) {
      const plan::Layer& layer = network_.layers[index];
      if (layer.kind == plan::LayerKind::connected ? header_.has_transposed_connected()
                                                   : layer.flipped) {
        transpose(array_of(weights_.parameters, network_, index, &plan::ParameterLayout::weights),
                  plan::fan_in(layer));
      }
    }
  }

  std::string layer_name(uint32_t index) const {
    return fmt::format("layer {} ({}, line {})", index, plan::name_of(network_.layers[index].kind),
                       cfg_.layers[index].line);
  }

  InputFile file_;
  const Cfg& cfg_;
  const plan::Network& network_;
  Notices& notices_;
  std::vector<StoredArray> arrays_;
  std::vector<uint32_t> unit_scale_layers_;
  bool ends_with_skipped_layer_ = false;
  uint64_t needed_bytes_ = 0;
  uint64_t body_bytes_ = 0;
  WeightsHeader header_;
  Weights weights_;
};

template <typename Value>
void append_bytes(std::string& content, std::span<const Value> values) {
  content.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

}  // namespace

bool is_sealed_file(const std::filesystem::path& path) {
  std::string start(kSealedMagic.size(), '\0');
  InputFile(path).read(start.data(), start.size());
  return start == kSealedMagic;
}

Weights read_weights(const std::filesystem::path& path, const Cfg& cfg, WeightsUse use,
                     Notices& notices) {
  return WeightsReader(path, cfg, use, notices).read();
}

std::string encode_weights(const plan::Network& network, std::span<const float> parameters,
                           uint64_t images_seen) {
  assert(parameters.size() == plan::parameter_count(network));
  const WeightsHeader header{.seen = static_cast<uint32_t>(images_seen)};
  const auto seen_high = static_cast<uint32_t>(images_seen >> 32);
  std::string content;
  content.reserve(sizeof header + sizeof seen_high + parameters.size_bytes());
  append_bytes(content, std::span(&header, 1));
  append_bytes(content, std::span(&seen_high, 1));

  for (const plan::Layer& layer : network.used_layers()) {
    const plan::ParameterLayout layout = plan::parameter_layout(layer);
    std::span<const float> values = parameters.first(layout.count);
    parameters = parameters.subspan(layout.count);
    std::vector<float> flipped;
    if (layer.flipped) {
      flipped.assign(values.begin(), values.end());
      transpose(std::span(flipped).subspan(layout.weights.offset, layout.weights.count),
                layer.filters);
      values = flipped;
    }
    append_bytes(content, values);
  }
  return content;
}

}  // namespace edgevp::formats

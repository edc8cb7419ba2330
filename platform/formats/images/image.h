#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "platform/formats/text.h"
#include "sw/plan/network.h"

namespace edgevp::formats {

struct Image {
  enum class Layout { planar, interleaved };  ///< [channel][row][column], [row][column][channel].

  plan::Shape shape;
  Layout layout = Layout::planar;
  std::vector<uint8_t> pixels;

  std::vector<uint8_t> alpha;  ///< [row][column]; empty if the file has no transparency.
  bool is_turned = false;      ///< It was rotated or mirrored, as its EXIF orientation asks.
  /// The brightest value of a 16-bit file, if `pixels` has lost some of its bits; else 0.
  uint16_t deep_peak = 0;
};

/// Decodes a PNG or JPEG file to 8-bit grey or RGB, upright, with its transparency apart.
Image read_image(const std::filesystem::path& path);

/// Brings images to a network's input, and keeps count for one notice at the end.
class ImageFitter {
 public:
  explicit ImageFitter(plan::Shape input) : input_(input) {}

  /// Whether images of this shape fit without being resized.
  bool fits_unscaled(plan::Shape shape) const;

  /// Appends the image to `pixels`, planar. Grey is repeated to make colour and colour is mixed to
  /// make grey; another size is cropped about its centre to the input's proportions, then resized.
  /// Alpha becomes the last channel if the input has one more than the image, and is else dropped.
  /// Throws InputError, naming `file`, if none of that helps.
  void append(const Image& image, std::string_view file, std::vector<uint8_t>& pixels);

  void report(Notices& notices) const;
  /// Says what of the images the network does not get.
  void report_losses(Notices& warnings) const;

 private:
  void count_changes(const Image& image, std::string_view file, bool keeps_alpha);
  bool is_flat_fit(plan::Shape shape) const;
  bool can_convert_channels(plan::Shape shape) const;
  void append_resized(const uint8_t* plane, plan::Shape shape, std::vector<uint8_t>& pixels) const;

  plan::Shape input_;
  plan::Shape first_resized_;
  uint64_t resized_ = 0;
  uint64_t recoloured_ = 0;
  uint64_t turned_ = 0;
  Tally transparent_;
  Tally deep_;
  uint16_t deep_peak_ = 0;
};

}  // namespace edgevp::formats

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
};

/// Decodes a PNG or JPEG file to grey or RGB; transparency is dropped, as Darknet drops it.
Image read_image(const std::filesystem::path& path);

/// Brings images to a network's input, and keeps count for one notice at the end.
class ImageFitter {
 public:
  explicit ImageFitter(plan::Shape input) : input_(input) {}

  /// Whether images of this shape fit without being resized.
  bool fits_unscaled(plan::Shape shape) const;

  /// Appends the image to `pixels`, planar. Grey is repeated to make colour and colour is mixed to
  /// make grey; another size is cropped about its centre to the input's proportions, then resized.
  /// Throws InputError, naming `file`, if none of that helps.
  void append(const Image& image, std::string_view file, std::vector<uint8_t>& pixels);

  void report(Notices& notices) const;

 private:
  bool is_flat_fit(plan::Shape shape) const;
  bool can_convert_channels(plan::Shape shape) const;
  void append_resized(const uint8_t* plane, plan::Shape shape, std::vector<uint8_t>& pixels) const;

  plan::Shape input_;
  plan::Shape first_resized_;
  uint64_t resized_ = 0;
  uint64_t recoloured_ = 0;
};

}  // namespace edgevp::formats

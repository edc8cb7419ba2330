// The gather unit: windows over NHWC images, seen as the rows of a matrix.
#pragma once

#include "models/fp16/datapath.h"
#include "sw/devices/fp16/registers.h"

namespace edgevp::fp16 {

/// Which runs fastest within a window.
enum class WindowOrder { columns_fastest, channels_fastest };

/// Images in memory, and the windows to take from each.
struct WindowedImages {
  abi::fp16::Tensor tensor;
  abi::fp16::Windows windows;
  abi::fp16::Grid grid = windows.grid();
  WindowOrder order = WindowOrder::columns_fastest;

  /// In bytes.
  uint64_t line_pitch() const;

  /// Of an image with its zeros. A grid from a real size may reach beyond the padding.
  uint64_t padded_height() const;
  uint64_t padded_width() const;
};

/// The image lines under a tile whose rows are windows. They cross the bus once, however much the
/// windows overlap: whole lines, and channels in groups of 32.
class Footprint {
 public:
  Footprint(const WindowedImages& images, Tile tile);

  const Region& region() const { return region_; }

  /// Reads the lines and presents them as the tile.
  void load(Datapath& datapath, Block& block) const;

  /// Writes the lines of a block that load() filled back, dropping the padding.
  void store(Datapath& datapath, const Block& block) const;

 private:
  /// Calls `visit(offset in the stored lines, offset in the block)` for each stored line.
  template <typename Visit>
  void for_each_line(Visit visit) const;
  void index_windows(Block& block) const;
  void index_elements(Block& block) const;

  WindowedImages images_;
  Tile tile_;
  Range channels_;
  Range padded_lines_;  ///< Numbered through all the images, with their padding.
  Range stored_lines_;  ///< Numbered through all the images, as they lie in memory.
  uint32_t padded_line_length_;
  Region region_;
};

}  // namespace edgevp::fp16

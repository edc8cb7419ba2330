// What the back end for connected layers asks of its kernel. In C, because the kernel is.
#pragma once

#include <stdint.h>

#define PIM_CONNECTED_TASKLETS 16
/// A tasklet multiplies this many rows of weights by as many samples at a time.
#define PIM_CONNECTED_TILE 2

/// Starts a bank's MRAM heap, and is followed by the inputs as int8 [sample][stride]. Offsets count
/// from the same place.
struct PimProduct {
  uint32_t weights;  ///< The offset of this bank's int8 [row][stride].
  uint32_t sums;     ///< The offset of the int32 [part][row][sample] that the kernel writes.
  uint32_t rows;     ///< A multiple of the tile.
  uint32_t samples;  ///< Likewise.
  uint32_t stride;   ///< A multiple of 8; what follows the last input is zero.
  uint32_t part;     ///< Inputs in one sum, a multiple of 8. A row's last part may be shorter.
};

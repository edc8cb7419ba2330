// The calls of dpu.h that call the program back.
#include <algorithm>
#include <cstring>
#include <utility>

#include "sw/devices/pim/upmem/state.h"

namespace edgevp::upmem {
namespace {

/// A block of the program's, and its place in the buffer of its DPU.
struct Piece {
  sg_block_info block;
  std::uint8_t* copy;
};

/// The controller takes one buffer for each bank, so the blocks pass through such buffers. `push()`
/// transfers them.
template <typename Push>
dpu_error_t push_blocks(dpu_set_t set, dpu_xfer_t direction, std::size_t bytes,
                        const get_block_t& blocks, dpu_sg_xfer_flags_t flags, Push push) {
  if (const dpu_error_t error = check_set(set)) {
    return error;
  }
  if (bytes > PIM_MRAM_BYTES) {
    return fail(DPU_ERR_INVALID_MRAM_ACCESS, "a transfer of " + std::to_string(bytes) +
                                                 " bytes is longer than MRAM, which has " +
                                                 std::to_string(PIM_MRAM_BYTES));
  }
  std::vector<std::uint8_t> staged(set.count * bytes);
  std::vector<Piece> pieces;
  std::vector<void*> buffers(set.count);
  for (std::uint32_t dpu = 0; dpu < set.count; ++dpu) {
    std::uint8_t* const buffer = staged.data() + dpu * bytes;
    std::size_t length = 0;
    sg_block_info block{};
    for (std::uint32_t index = 0; length <= bytes && blocks.f(&block, dpu, index, blocks.args);
         ++index) {
      pieces.push_back({block, buffer + std::exchange(length, length + block.length)});
    }
    if (length > bytes || (length < bytes && (flags & DPU_SG_XFER_DISABLE_LENGTH_CHECK) == 0)) {
      return fail(DPU_ERR_SG_LENGTH_MISMATCH, "the blocks of DPU " + std::to_string(dpu) +
                                                  " come to " + std::to_string(length) +
                                                  " bytes, and the transfer has " +
                                                  std::to_string(bytes));
    }
    buffers[dpu] = buffer;
  }

  if (direction == DPU_XFER_TO_DPU) {
    for (const auto& [block, copy] : pieces) {
      std::memcpy(copy, block.addr, block.length);
    }
  }
  // What the program has prepared for its next plain transfer stays prepared.
  std::ranges::swap_ranges(buffers, prepared_buffers(set));
  const dpu_error_t error = push();
  std::ranges::swap_ranges(buffers, prepared_buffers(set));
  if (direction == DPU_XFER_FROM_DPU && error == DPU_OK) {
    for (const auto& [block, copy] : pieces) {
      std::memcpy(block.addr, copy, block.length);
    }
  }
  return error;
}

}  // namespace

extern "C" {

dpu_error_t dpu_push_sg_xfer(dpu_set_t set, dpu_xfer_t direction, const char* name, uint32_t offset,
                             size_t bytes, get_block_t* blocks, dpu_sg_xfer_flags_t flags) {
  return push_blocks(set, direction, bytes, *blocks, flags, [&] {
    return dpu_push_xfer(set, direction, name, offset, bytes, DPU_XFER_DEFAULT);
  });
}

dpu_error_t dpu_push_sg_xfer_symbol(dpu_set_t set, dpu_xfer_t direction, dpu_symbol_t symbol,
                                    uint32_t offset, size_t bytes, get_block_t* blocks,
                                    dpu_sg_xfer_flags_t flags) {
  return push_blocks(set, direction, bytes, *blocks, flags, [&] {
    return dpu_push_xfer_symbol(set, direction, symbol, offset, bytes, DPU_XFER_DEFAULT);
  });
}

dpu_error_t dpu_callback(dpu_set_t set, dpu_error_t (*callback)(dpu_set_t, uint32_t, void*),
                         void* context, dpu_callback_flags_t flags) {
  dpu_error_t error = check_set(set);
  const std::uint32_t size = (flags & DPU_CALLBACK_SINGLE_CALL) != 0 ? set.count : DPU_RANK_SIZE;
  dpu_set_t part{};
  for (std::uint32_t index = 0; error == DPU_OK && __dpu_part(set, index, size, &part); ++index) {
    error = dpu_sync(part);
    error = error != DPU_OK ? error : callback(part, index, context);
  }
  return error;
}

}  // extern "C"

}  // namespace edgevp::upmem

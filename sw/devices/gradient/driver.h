// The gradient block, behind the DMA. sw/devices/gradient/registers.h gives the layout of a packet.
#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "sw/devices/gradient/registers.h"
#include "sw/drivers/dma.h"

namespace edgevp::drivers {

class GradientBlock {
 public:
  using Shape = abi::gradient::Shape;

  /// `shape` must be the one that the block was built for.
  explicit GradientBlock(const Shape& shape = {}, std::uintptr_t base = abi::map::kGradient.base,
                         std::uintptr_t dma_base = abi::map::kDma.base)
      : shape_(shape), registers_(base), dma_(dma_base) {}

  const Shape& shape() const { return shape_; }

  /// Call it first. It is also the only way to bring a misframed block back in step.
  [[nodiscard]] bool reset() { return dma_.reset(); }

  /// Starts one batch. The packet must stay as it is until `wait` returns.
  void start(std::span<const float> packet) { dma_.send(std::as_bytes(packet)); }

  /// Returns null once all results are valid, or else what went wrong.
  [[nodiscard]] const char* wait(std::uint64_t timeout_microseconds = Dma::kTimeoutMicroseconds);

  /// The mean over the batch of the loss's derivative; results are numbered as in `Shape`.
  float result(std::uint32_t index) const {
    return std::bit_cast<float>(registers_.read(abi::gradient::data_offset(index)));
  }

 private:
  Shape shape_;
  Registers registers_;
  Dma dma_;
};

}  // namespace edgevp::drivers

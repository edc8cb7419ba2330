#include "sw/devices/gradient/driver.h"

#include "sw/drivers/poll.h"

namespace edgevp::drivers {

const char* GradientBlock::wait(std::uint64_t timeout_microseconds) {
  const Dma::Outcome sent = dma_.wait_sent(timeout_microseconds);
  if (sent != Dma::Outcome::done) {
    return sent == Dma::Outcome::error ? "the DMA reported an error" : "the DMA did not finish";
  }
  // The biases may be valid long before the weights.
  const std::uint32_t flag = abi::gradient::valid_offset(shape_.results() - 1);
  const bool valid = poll(timeout_microseconds,
                          [&] { return (registers_.read(flag) & abi::gradient::kValid) != 0; });
  return valid ? nullptr : "the results did not become valid";
}

}  // namespace edgevp::drivers

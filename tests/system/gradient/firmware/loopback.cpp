// Copies a text through both channels of the DMA: as one buffer, and then as two chains. With
// an argument, the sending chain is then started again as the first release's driver did.

#include <array>
#include <cstdio>

#include "sw/drivers/cache.h"
#include "sw/drivers/dma.h"
#include "sw/drivers/wait.h"

using namespace edgevp;
using drivers::bus_address;
using drivers::Dma;

alignas(64) const char kText[] = "gathered, then scattered";
alignas(64) char whole[64];
alignas(64) char again[64];
alignas(64) char head[64];
alignas(64) char tail[64];
std::array<Dma::Descriptor, 2> gather;
std::array<Dma::Descriptor, 2> scatter;

bool finish(Dma& dma) {
  return drivers::wait_for_interrupt(abi::irq::kDmaMm2s, 100) &&
         drivers::wait_for_interrupt(abi::irq::kDmaS2mm, 100) &&
         dma.wait_sent() == Dma::Outcome::done && dma.wait_received() == Dma::Outcome::done;
}

/// Sends `gather` again, writing the upper half of TAILDESC before the lower.
void resend_with_upper_half_first() {
  using namespace abi::dma;
  const drivers::Registers mm2s(abi::map::kDma.base + kMm2s);
  for (Dma::Descriptor& descriptor : gather) {
    descriptor.status = 0;
  }
  drivers::cache::flush(gather.data(), sizeof(gather));
  const std::uint32_t running = mm2s.read(kControl);
  mm2s.write(kControl, 0);
  mm2s.write64(kCurrentDescriptor, bus_address(gather.data()));
  mm2s.write(kControl, running);
  mm2s.write(kTailDescriptor + kUpperHalf, 0);
  mm2s.write(kTailDescriptor, bus_address(&gather.back()));
}

int main(int argc, char** /*argv*/) {
  using namespace abi::dma::descriptor;
  Dma dma;
  if (!dma.reset()) {
    return 1;
  }
  dma.receive(std::as_writable_bytes(std::span(whole)));
  dma.send(std::as_bytes(std::span(kText)));
  if (!finish(dma)) {
    return 1;
  }
  std::printf("%u: %s\n", dma.received_bytes(), whole);

  gather = {{{.buffer = bus_address(kText), .control = kStartOfFrame | 12},
             {.buffer = bus_address(kText + 12), .control = kEndOfFrame | (sizeof(kText) - 12)}}};
  scatter = {{{.buffer = bus_address(head), .control = 8},
              {.buffer = bus_address(tail), .control = sizeof(tail)}}};
  dma.receive(scatter);
  dma.send(gather);
  if (!finish(dma)) {
    return 1;
  }
  std::printf("%u: %s|%s\n", scatter[1].status & kLengthMask, head, tail);

  if (argc > 1) {
    dma.receive(std::as_writable_bytes(std::span(again)));
    resend_with_upper_half_first();
    if (!finish(dma)) {
      return 1;
    }
    std::printf("%s\n", again);
  }
}

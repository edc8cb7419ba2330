#pragma once

#include <cstdint>
#include <string>

#include "models/common/axi_stream.h"
#include "models/common/register_device.h"
#include "models/dma/receiver.h"
#include "models/dma/sender.h"

namespace edgevp::dma {

/// The Xilinx AXI DMA v7.1, with the registers of sw/abi/dma.h: a memory-to-stream and a
/// stream-to-memory channel, each in simple or scatter-gather mode, on 32-bit streams.
///
/// An error halts both channels until a reset. A reset through either channel resets both, and the
/// peripheral. Accesses are non-secure and not coherent with the caches. The control and status
/// streams, and multichannel mode, are not modelled.
class Dma : public RegisterDevice {
 public:
  BusMaster master;
  StreamOutput mm2s;
  StreamInput s2mm;
  sc_core::sc_out<bool> mm2s_interrupt{"mm2s_interrupt"};
  sc_core::sc_out<bool> s2mm_interrupt{"s2mm_interrupt"};
  sc_core::sc_out<bool> peripheral_reset{"peripheral_reset"};  ///< Active high.

  Dma(const sc_core::sc_module_name& name, const Config& config, Probe& probe);

 private:
  SC_HAS_PROCESS(Dma);
  void define_channel(Channel& channel, std::uint32_t base, const std::string& prefix);
  void define_pointers(Channel& channel, std::uint32_t base, const std::string& prefix);
  /// Like `define`, but a write is lost, with a warning, while the core is in reset.
  void define_resettable(std::uint32_t offset, Register description);
  void undefined_access(std::uint32_t offset, bool is_write) override;
  void begin_reset();
  void end_reset();

  ClockEdges edges_;
  Sender sender_;
  Receiver receiver_;
  InterruptOutput reset_line_{"reset_line"};
  sc_core::sc_event reset_ends_;
  std::uint32_t sg_control_;
  std::uint64_t address_mask_;
};

}  // namespace edgevp::dma

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/common/axi_stream.h"
#include "models/common/clock_edges.h"
#include "models/gradient/behaviour.h"
#include "models/rtl/clock.h"
#include "models/rtl/lite_target.h"

namespace edgevp::gradient {

enum class Model { tlm, rtl };

struct Config {
  Shape shape;
  Model model = Model::tlm;
  Schedule schedule = Schedule::rtl;
  Picoseconds latency = 125 * kNanosecond;  ///< Of a register access, besides the block's cycles.
  rtl::Config logic;  ///< Its clock serves both models; the rest concerns the RTL.
};

/// The gradient block: weight and bias gradients of a linear layer under the smooth-L1 loss.
///
/// It runs freely, with no start, done or interrupt: every `shape.packet_words()` words of the
/// stream make a batch, whatever TLAST says, and replace the results in the registers of
/// sw/devices/gradient/registers.h. Writes are ignored, and other offsets read zero.
///
/// With `Model::rtl`, every value and every wait comes from the Verilog. The transaction-level
/// behaviour then only watches, to warn of the same mistakes.
class Block : public sc_core::sc_module {
 public:
  rtl::LiteTarget registers;
  StreamInput stream;
  sc_core::sc_in<bool> reset{"reset"};  ///< Active high.

  /// Throws InputError if RTL of this shape was not built.
  Block(const sc_core::sc_module_name& name, const Config& config, Probe& probe);
  ~Block() override;

  /// The HLS port behind `offset`, such as "w1_3" or "bias2_ap_vld"; empty if there is none.
  std::string_view register_name(std::uint64_t offset) const;

  std::uint64_t batches() const { return behaviour_.batches(); }
  /// The RTL's clock, which counts its cycles and records its waveform; null in the TLM model.
  rtl::Clock* rtl_clock() const;

 private:
  struct Rtl;

  SC_HAS_PROCESS(Block);
  bool receive(const Beats& beats);
  bool perform(rtl::LiteAccess& access);
  std::uint64_t take(const Beats& beats, std::uint64_t edge);
  void on_reset();
  void report_busy();
  void warn(Behaviour::Misuse misuse, const std::string& cause);

  Shape shape_;
  Probe& probe_;
  ClockEdges edges_;
  Behaviour behaviour_;
  std::unique_ptr<Rtl> rtl_;
  std::vector<std::string> register_names_;
  std::vector<std::uint32_t> words_;
  std::optional<std::uint64_t> pc_;
  std::optional<std::uint64_t> busy_from_;
  std::uint64_t busy_reported_ = 0;
};

}  // namespace edgevp::gradient

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "models/common/interrupt_output.h"
#include "models/common/register_device.h"
#include "models/gic/arbiter.h"

namespace edgevp::gic {

struct Config {
  Picoseconds latency = 20 * kNanosecond;  ///< Of a register access.
  /// Starts with every interrupt in group 1, as secure boot firmware would leave it.
  bool handed_to_normal_world = false;
  unsigned cores = 1;  ///< Up to eight.
};

/// One of the controller's two register frames.
class Frame : public RegisterDevice {
 protected:
  Frame(const sc_core::sc_module_name& name, Probe& probe, Picoseconds latency, Arbiter& arbiter,
        std::function<void()> changed);

  /// Defines a register whose side effects reach the core's lines.
  void add(std::uint32_t offset, Register description);
  bool secure() const { return origin().secure; }
  /// The architecture has gaps read as zero, and drivers clear whole arrays.
  void undefined_access(std::uint32_t /*offset*/, bool /*is_write*/) override {}

  /// The normal world has the less urgent half of the priorities, and sees it stretched.
  std::uint8_t priority_as_read(std::uint8_t priority) const;
  std::uint8_t priority_as_written(std::uint32_t value) const;

  /// That of the core which makes the access.
  Arbiter& arbiter() const { return arbiter_.of_core(origin().core.value_or(0)); }

 private:
  Arbiter& arbiter_;
  std::function<void()> changed_;
};

class Distributor : public Frame {
 public:
  Distributor(const sc_core::sc_module_name& name, Probe& probe, Picoseconds latency,
              Arbiter& arbiter, std::function<void()> changed);

 private:
  using FieldReader = std::function<std::uint32_t(const Interrupt&)>;
  using FieldWriter = std::function<void(unsigned id, Interrupt&, std::uint32_t field)>;

  /// Defines registers that hold a field of `bits` for each of the first `count` interrupts.
  void add_array(std::uint32_t offset, const std::string& name, unsigned bits,
                 const FieldReader& read, const FieldWriter& write,
                 unsigned count = abi::gic::kInterrupts);
  void add_flag_arrays();
  void add_core_arrays();
  void write_software_interrupt(std::uint32_t value);
};

class CpuInterface : public Frame {
 public:
  CpuInterface(const sc_core::sc_module_name& name, Probe& probe, Picoseconds latency,
               Arbiter& arbiter, std::function<void()> changed);

 private:
  void add_handshake_registers();
  std::uint32_t read_control() const;
  void write_control(std::uint32_t value);
  std::uint32_t read_binary_point() const;
  void write_binary_point(std::uint32_t value);
  void end(std::uint32_t value, bool as_secure);
};

/// A GICv2 with the security extensions: 192 interrupts, 256 priorities with
/// pre-emption, level and edge triggers, and two groups. Group 0 belongs to the secure world and
/// can be signalled as FIQ. The registers are in sw/abi/gic.h. Virtualisation, the active-priority
/// registers and GICD_NSACR are not modelled.
///
/// Each core has its own CPU interface and interrupts 0 to 31, at the same addresses. A shared
/// interrupt goes to the first core until GICD_ITARGETSR says otherwise.
class Gic : public sc_core::sc_module {
  std::vector<Arbiter> arbiters_;

 public:
  using Line = sc_core::sc_port<sc_core::sc_signal_in_if<bool>, 1, sc_core::SC_ZERO_OR_MORE_BOUND>;

  /// The wires of a core after the first, whose are `lines`, `irq` and `fiq` below.
  struct FurtherCore : sc_core::sc_module {
    sc_core::sc_vector<Line> lines{"lines", abi::gic::kFirstShared};
    InterruptOutput irq{"irq"};
    InterruptOutput fiq{"fiq"};

    explicit FurtherCore(const sc_core::sc_module_name& name) : sc_module(name) {}
  };

  Distributor distributor;
  CpuInterface cpu_interface;
  sc_core::sc_vector<Line> lines{"lines", abi::gic::kInterrupts};  ///< By ID; any may stay unbound.
  InterruptOutput irq{"irq"};
  InterruptOutput fiq{"fiq"};
  sc_core::sc_vector<FurtherCore> further_cores{"further_core", arbiters_.size() - 1};

  Gic(const sc_core::sc_module_name& name, const Config& config, Probe& probe);

 private:
  void end_of_elaboration() override;
  void listen(sc_core::sc_vector<Line>& inputs, Arbiter& arbiter);
  void update();
};

}  // namespace edgevp::gic

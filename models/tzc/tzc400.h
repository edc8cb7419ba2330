#pragma once

#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include <cstdint>
#include <optional>

#include "models/common/interrupt_output.h"
#include "models/common/register_device.h"
#include "models/tzc/region_table.h"

namespace edgevp::tzc {

struct Config {
  Picoseconds latency = 50 * kNanosecond;  ///< Of a register access. The filter adds no time.
  std::uint64_t memory_base = 0;           ///< The bus address of the memory's first byte.
};

/// A TZC-400 with one filter and nine regions, between the bus and a memory. The registers are in
/// sw/devices/secure/abi/tzc.h; the bus must keep the normal world away from them.
///
/// It resets as a boot ROM would leave it: the gate open, region 0 open to both worlds, and ACTION
/// set to answer with an error. A refused access moves no data and reads as zero, even if only a
/// part of it is forbidden; the first is recorded in the FAIL registers. A closed gate refuses
/// where the real one would stall. DMI is granted only as far as the permission reaches, and any
/// change of a region or the gate revokes it. A debugger's access is refused without a record.
class Tzc400 : public RegisterDevice, public TakesDataless {
 public:
  tlm_utils::simple_target_socket<Tzc400> from_bus{"from_bus"};
  tlm_utils::simple_initiator_socket<Tzc400> to_memory{"to_memory"};
  InterruptOutput interrupt{"interrupt"};

  Tzc400(const sc_core::sc_module_name& name, const Config& config, Probe& probe);

  /// Refused accesses that the bus could not tell from good ones, as they got no error response.
  std::uint64_t silent_refusals() const { return silent_refusals_; }

 private:
  struct Refusal {
    std::uint64_t address;
    bool overlap;
  };

  void define_status_registers();
  void define_region(unsigned index);
  void define_bound(std::uint32_t offset, const std::string& name, std::uint64_t& bound,
                    bool writable);
  void permissions_changed();
  void update();

  void filter(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  unsigned filter_debug(tlm::tlm_generic_payload& payload);
  bool filter_dmi(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi);
  void pass_invalidation(sc_dt::uint64 first, sc_dt::uint64 last);

  Permission permission_at(std::uint64_t address, const Origin& who) const;
  std::optional<Refusal> check(const tlm::tlm_generic_payload& payload,
                               const PayloadBytes& bytes) const;
  void record(const Refusal& refusal, const tlm::tlm_generic_payload& payload, Picoseconds time);

  std::uint64_t memory_base_;
  RegionTable regions_;
  bool gate_open_ = true;
  std::uint32_t action_ = abi::tzc::kActionError;
  std::uint32_t speculation_ = 0;
  std::uint32_t status_ = 0;
  std::uint64_t fail_address_ = 0;
  std::uint32_t fail_control_ = 0;
  std::uint32_t fail_id_ = 0;
  std::uint64_t silent_refusals_ = 0;
};

}  // namespace edgevp::tzc

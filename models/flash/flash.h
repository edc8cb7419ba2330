#pragma once

#include <tlm_utils/simple_target_socket.h>

#include <cstdint>
#include <span>

#include "models/common/attributes.h"
#include "models/common/lazy_bytes.h"
#include "models/common/probe.h"

namespace edgevp::flash {

struct Config {
  std::uint64_t size = 64 << 20;            ///< A power of two, of at least one sector.
  Picoseconds latency = 100 * kNanosecond;  ///< Of any access.
};

/// A bank of NOR flash, as on QEMU's `virt` machine: two 16-bit chips side by side, with the Common
/// Flash Interface and Intel's commands.
///
/// It starts as zeros. Programming and erasing take no time, programming overwrites, and locks
/// are accepted and ignored. DMI covers it for reading, except while a command is in progress. A
/// write that is no command draws a warning, since it is most often a null pointer's.
class Flash : public sc_core::sc_module, public TakesDataless {
 public:
  static constexpr unsigned kBankBytes = 4;
  static constexpr std::uint64_t kSectorBytes = 256 << 10;

  tlm_utils::simple_target_socket<Flash> socket{"socket"};

  Flash(const sc_core::sc_module_name& name, const Config& config, Probe& probe);

  /// The contents, for the host to load before a run.
  std::span<std::uint8_t> bytes() const { return storage_.bytes(); }

 private:
  /// What a read gives, and what the next write means.
  enum class State : std::uint8_t {
    array,
    identifier,
    query,
    status,
    program,
    erase,
    lock,
    buffer_count,
    buffer_data,
    buffer_end
  };

  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  unsigned transport_dbg(tlm::tlm_generic_payload& payload);
  bool get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi);

  tlm::tlm_response_status check(const tlm::tlm_generic_payload& payload) const;
  void read(std::uint64_t offset, std::span<std::uint8_t> data) const;
  std::uint8_t answer(std::uint64_t word) const;
  State write(const tlm::tlm_generic_payload& payload);
  State begin_command(const tlm::tlm_generic_payload& payload);

  Config config_;
  Probe& probe_;
  LazyBytes storage_;
  State state_ = State::array;
  unsigned words_left_ = 0;  ///< Of a buffered write.
};

}  // namespace edgevp::flash

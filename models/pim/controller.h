// The PIM controller: the banks' one connection to the rest of the system.
//
// Firmware selects a range of banks and gives one command at a time (sw/devices/pim/registers.h).
// For a load or a transfer the controller masters the bus; it takes as long as the slower of the
// bus and the link to the banks. A launch goes on in the background, so other banks can be used
// meanwhile; its own banks refuse every command until the last of them has ended.
//
// The interrupt is high while it is enabled and a bit of INTERRUPT is set. A refused command sets
// ERROR and draws a warning. A kernel's fault is reported with bank, tasklet and function.
//
// A bank costs the host nothing until a command selects it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "models/common/bus_master.h"
#include "models/common/interrupt_output.h"
#include "models/common/register_device.h"
#include "models/pim/bank.h"
#include "models/pim/host_link.h"
#include "sw/devices/pim/registers.h"

namespace edgevp::pim {

struct Config {
  uint32_t banks = 64;
  unsigned threads = 0;  ///< Of the host; 0 for one on each core.
  Bank::Config bank;
  HostLink link;
  Picoseconds launch_latency = 100 * kMicrosecond;
  Picoseconds register_latency = 20 * kNanosecond;
};

/// Over all launches that have ended, and all transfers.
struct Statistics {
  uint64_t launches = 0;
  uint32_t most_banks = 0;      ///< In one launch.
  Picoseconds kernel_time = 0;  ///< Each launch's slowest bank, with the launch latency.
  Picoseconds to_banks_time = 0;
  Picoseconds from_banks_time = 0;
  uint64_t bytes_to_banks = 0;
  uint64_t bytes_from_banks = 0;
  Bank::Counters banks;  ///< Summed over the banks.
  std::string first_fault;
};

class Controller : public RegisterDevice {
 public:
  BusMaster master;
  InterruptOutput interrupt{"interrupt"};

  Controller(const sc_core::sc_module_name& name, const Config& config, Probe& probe,
             uint8_t initiator_id);

  const Statistics& statistics() const { return statistics_; }
  uint32_t running_banks() const;

  /// The first lines, each with its bank, that kernels printed and firmware has not read.
  std::string take_unread_log();

 private:
  using Command = abi::pim::Command;
  using Error = abi::pim::Error;
  using Transfer = HostLink::Transfer;

  /// The operand registers.
  struct Request {
    uint32_t first = 0;
    uint32_t count = 0;
    uint32_t bank_address = 0;
    uint32_t bytes = 0;
    uint64_t host_address = 0;
  };

  struct Slot {
    std::unique_ptr<Bank> bank;
    bool is_launched = false;
    bool has_unread_log = false;
  };

  /// Thrown by a command that cannot be done.
  struct Refusal {
    Error error;
    std::string cause;
  };

  SC_HAS_PROCESS(Controller);

  // controller.cpp
  void define_registers();
  void define_result(uint32_t offset, std::string name, std::function<uint32_t(const Bank&)> read);
  std::span<const Slot> selection() const;
  uint32_t first_faulted() const;
  void accept(uint32_t command);
  void serve_commands();
  void execute(Command command, const Request& request);
  void raise(uint32_t cause);
  void update_interrupt();
  Bank& bank(uint32_t index);
  void keep_unread_log(uint32_t index);

  // controller_transfers.cpp
  static void check_range(const Request& request);
  void load(const Request& request);
  void broadcast(const Request& request);
  void exchange(Transfer transfer, const Request& request);
  void read_log(const Request& request);
  void access_host(tlm::tlm_command command, uint64_t address, std::span<uint8_t> data);
  void stream(Transfer transfer, std::span<const uint32_t> banks, uint32_t bytes, size_t buffers,
              const std::function<void(size_t, uint32_t, std::span<uint8_t>)>& move);

  // controller_launch.cpp
  void launch(const Request& request);
  void supervise(const Request& request, bool stop_on_fault);
  void conclude(const Request& request, bool stop_on_fault);

  Config config_;
  std::vector<Slot> slots_;
  Statistics statistics_;
  std::string unread_log_;
  uint32_t unread_lines_ = 0;
  std::set<std::string> warned_;  ///< The places in kernels that have drawn their one warning.

  uint32_t control_ = 0;
  uint32_t causes_ = 0;
  Error error_ = Error::none;
  Request operands_;
  std::optional<std::pair<Command, Request>> pending_;
  sc_core::sc_event command_given_;
};

}  // namespace edgevp::pim

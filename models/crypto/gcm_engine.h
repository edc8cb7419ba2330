#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "models/common/bus_master.h"
#include "models/common/interrupt_output.h"
#include "models/common/register_device.h"
#include "models/crypto/device_key.h"

namespace edgevp::crypto {

struct Config {
  Picoseconds latency = 50 * kNanosecond;  ///< Of a register access.
  double throughput = 400e6;               ///< Bytes a second, in each pass over the data.
  std::uint8_t initiator_id = 0;
  DeviceKey key;
};

/// An AES-256-GCM engine with a built-in key, which reads and writes memory as a secure bus
/// master. The registers are in sw/devices/secure/abi/crypto.h; the bus must keep the normal world
/// away from them.
///
/// An operation reads all its input, makes one pass over it, or two if it derives the nonce, and
/// then writes the result. A decryption with the wrong tag writes nothing.
class GcmEngine : public RegisterDevice {
 public:
  BusMaster master;
  InterruptOutput interrupt{"interrupt"};

  GcmEngine(const sc_core::sc_module_name& name, const Config& config, Probe& probe);

 private:
  SC_HAS_PROCESS(GcmEngine);

  /// What the firmware programs. An operation works on a copy taken at its start.
  struct Operation {
    std::uint32_t control = 0;
    std::uint32_t length = 0;
    std::uint32_t associated_length = 0;
    std::uint64_t source = 0;
    std::uint64_t destination = 0;
    std::uint64_t associated = 0;
    Nonce nonce{};
    Tag tag{};
  };

  void define_bytes(std::uint32_t offset, const std::string& name, std::span<std::uint8_t> bytes);
  void write_control(std::uint32_t value);
  void work();
  /// Returns the error bits of STATUS.
  std::uint32_t execute(Operation& operation, sc_core::sc_time& delay);
  void update();

  Config config_;
  Operation registers_;
  std::uint32_t status_ = 0;
  sc_core::sc_event start_;
};

}  // namespace edgevp::crypto

#include "platform/soc/fabric.h"

#include "models/common/error.h"

namespace edgevp::soc {

void Fabric::declare(Parameters& parameters) {
  constexpr const char* kHpPort = "ZCU102 HP port, Manev et al., FPT 2019";
  parameters.frequency("bus.clock", bus.clock, published("Clock of the interconnect", kHpPort));
  parameters.size("bus.width", bus.width, published("Bytes a beat", kHpPort), {4, 128});
  parameters.size("bus.burst", bus.burst, setting("Longest burst"), {16, 4096});
  parameters.count("bus.burst_cycles", bus.burst_cycles,
                   fitted("Fewest cycles from one read burst to the next", kHpPort), {1, 1000},
                   Better::less);

  parameters.size("dram.size", dram.size, setting("Size of DRAM; untouched pages cost nothing"),
                  {32 * abi::kMiB, abi::map::kDram.size});
  parameters.time("dram.latency", dram.latency, assumed("From a request to its first byte"));
  parameters.bandwidth("dram.bandwidth", dram.bandwidth,
                       published("Shared by reads and writes", kHpPort));
  parameters.real("dram.write_efficiency", dram.write_efficiency,
                  published("Part of the bandwidth that writes alone can use", kHpPort), {0.01, 1},
                  Better::more);

  parameters.size("secure_ram.size", secure_ram.size, setting("Size of secure RAM"),
                  {4 * abi::kMiB, abi::map::kSecureRam.size});
  parameters.time("secure_ram.latency", secure_ram.latency,
                  assumed("From a request to its first byte"));
  parameters.bandwidth("secure_ram.bandwidth", secure_ram.bandwidth,
                       assumed("Shared by reads and writes"));
}

void Fabric::check() const {
  for (const auto& [key, size] :
       {std::pair{"dram.size", dram.size}, std::pair{"secure_ram.size", secure_ram.size}}) {
    if (size % abi::kMiB != 0) {
      throw InputError("{} must be a whole number of MiB", key);
    }
  }
  if (bus.burst % bus.width != 0) {
    throw InputError("bus.burst ({}) must be a multiple of bus.width ({})", bus.burst, bus.width);
  }
}

}  // namespace edgevp::soc

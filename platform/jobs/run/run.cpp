#include "platform/jobs/run/run.h"

#include <algorithm>

#include "models/common/error.h"
#include "platform/host/console.h"
#include "platform/host/files.h"
#include "platform/host/units.h"
#include "platform/jobs/simulation.h"

namespace edgevp::jobs {
namespace {

/// An overlap is only warned of, since filling a program's array is a fair use.
void load_file(Simulation& simulation, const std::string& load, std::vector<Occupant>& occupants) {
  const std::size_t at = load.rfind('@');
  if (at == std::string::npos) {
    throw InputError("--load {}: expected FILE@ADDRESS, such as data.bin@0x48000000", load);
  }
  const std::string file = load.substr(0, at);
  simulation.spare(file);
  const std::uint64_t address = host::parse_address(load.substr(at + 1));
  const std::string contents = host::read_file(
      file, static_cast<std::uint64_t>(simulation.parameters().at("dram.size").number()));
  std::ranges::copy(contents, simulation.memory(address, contents.size(), file).begin());
  const auto overlapped = std::ranges::find_if(occupants, [&](const Occupant& other) {
    return address < other.address + other.bytes && other.address < address + contents.size();
  });
  if (overlapped != occupants.end()) {
    host::warning(fmt::format("--load {} overlaps {}, at {:#x} to {:#x}", load, overlapped->name,
                              overlapped->address, overlapped->address + overlapped->bytes - 1));
  }
  occupants.push_back({file, address, contents.size()});
}

}  // namespace

void check_folder(const RunRequest& request) {
  if (!std::filesystem::is_directory(request.setup.dir)) {
    throw InputError("--dir {}: there is no such folder", request.setup.dir.string());
  }
}

void load_files(Simulation& simulation, const RunRequest& request,
                std::vector<Occupant> occupants) {
  for (const std::string& load : request.loads) {
    load_file(simulation, load, occupants);
  }
}

Outcome run(const RunRequest& request) {
  return simulate(request.simulation, [&](Simulation& simulation) {
    check_folder(request);
    simulation.boot(request.firmware, request.setup);
    load_files(simulation, request, simulation.segments());
    simulation.run();
  });
}

}  // namespace edgevp::jobs

#include "platform/jobs/outcome.h"

#include "platform/host/install.h"

namespace edgevp::jobs {

results::Header header_of(const std::vector<std::string>& command, const Ending& ending) {
  return {.version = std::string(host::version()),
          .command = command,
          .status = std::string(name(ending.status)),
          .message = ending.message,
          .firmware_status = ending.firmware_status};
}

results::Hardware hardware_of(const soc::PlatformChoice& choice,
                              const soc::Parameters& parameters) {
  results::Hardware hardware{.platform = choice.name};
  for (const soc::Parameter& parameter : parameters.all()) {
    hardware.parameters.emplace_back(parameter.key, parameter.get());
    hardware.trust.emplace_back(parameter.key, name(parameter.about.trust));
  }
  return hardware;
}

}  // namespace edgevp::jobs

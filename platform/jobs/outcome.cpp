#include "platform/jobs/outcome.h"

#include <new>

#include "models/common/error.h"
#include "models/common/kernel.h"
#include "platform/host/files.h"
#include "platform/host/install.h"

namespace edgevp::jobs {

Ending ending_after(const std::exception& error, bool may_refuse) {
  if (const auto* report = dynamic_cast<const sc_core::sc_report*>(&error)) {
    return {Status::fault, fmt::format("{}: {}", report->get_msg_type(), report->get_msg())};
  }
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
    return {Status::fault, "the host has run out of memory"};
  }
  const bool is_refusal =
      may_refuse && dynamic_cast<const InputError*>(&error) != nullptr && !host::failed_write();
  return {is_refusal ? Status::refused : Status::fault, error.what()};
}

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

#pragma once

#include "current/platform/jobs/outcome.h"

namespace edgevp::jobs {

inline constexpr int kResultFormat = results::kFormat;

inline Json result_header(const std::vector<std::string>& command, const Ending& ending) {
  return results::encode(header_of(command, ending));
}

inline void add_parameters(Json& result, const soc::PlatformChoice& choice,
                           const soc::Parameters& parameters) {
  result.update(results::encode(hardware_of(choice, parameters)));
}

}  // namespace edgevp::jobs

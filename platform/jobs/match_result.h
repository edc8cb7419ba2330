#pragma once

#include <span>
#include <string>

#include "platform/host/json.h"
#include "sw/devices/pim/match/job.h"

namespace edgevp::jobs {

/// What the firmware of `edgevp match` found, in the forms that users get it.
struct MatchResult {
  const abi::match::Job& job;
  std::span<const double> series;
  std::span<const double> shapes;
  std::span<const abi::match::Hit> profile;  ///< Empty after a query.

  /// The value of `match` in result.json.
  Json to_json() const;
  /// Lines for the terminal.
  std::string summary() const;
  std::string profile_csv() const;
};

}  // namespace edgevp::jobs

#pragma once

#include <span>
#include <string>

#include "platform/devices/pim/results.h"
#include "sw/devices/pim/match/job.h"

namespace edgevp::jobs {

/// What the firmware of `edgevp match` found, in the forms that users get it.
struct MatchResult {
  const abi::match::Job& job;
  std::span<const double> series;
  std::span<const double> shapes;
  std::span<const abi::match::Hit> profile;  ///< Empty after a query.

  /// The value of `match` in result.json.
  results::Match record() const;
  Json to_json() const { return results::encode(record()); }
  /// Lines for the terminal.
  std::string summary() const;
  std::string profile_csv() const;
};

}  // namespace edgevp::jobs

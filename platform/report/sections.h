/// A device's own part of the terminal's summary and of report.html.
#pragma once

#include <vector>

#include "platform/report/headlines.h"
#include "platform/report/markup.h"

namespace edgevp::report {

/// Each function gives nothing for a result that has nothing of the device's.
struct Section {
  /// Where its cards go: before all that a run has, or after the bus's, the narrow ones first.
  enum class Place { top, half_width, full_width };

  Place place;
  Markup (*cards)(const results::Result& result);
  std::vector<Headline> (*headlines)(const results::Result& result) = nullptr;
};

/// For use at namespace scope. Sections of one place come in the order of their names.
bool register_section(const std::string& name, const Section& section);

Markup section_cards(Section::Place place, const results::Result& result);
std::vector<Headline> section_headlines(const results::Result& result);

}  // namespace edgevp::report

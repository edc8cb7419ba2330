#include <algorithm>
#include <cmath>

#include "platform/formats/tables/series.h"
#include "tests/fuzz/harness.h"

namespace edgevp::fuzz {

void read_input(std::string_view input) {
  formats::Notices notices;
  const std::vector<double> values =
      formats::read_series(write_file("series.csv", input), "", notices);
  require(!values.empty());
  require(std::ranges::all_of(values, [](double value) { return std::isfinite(value); }));
}

}  // namespace edgevp::fuzz

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "platform/formats/dataset.h"

namespace edgevp::formats {

/// Any text as one cell (RFC 4180). Text that a spreadsheet would run as a formula gets an
/// apostrophe in front; numbers stay as they are.
std::string csv_cell(std::string_view text);
/// The cells, with commas between them and a line feed after them.
std::string csv_row(std::span<const std::string> cells);

/// A row for each test sample, from the class that the network chose for it:
/// `sample,predicted,expected,correct`.
std::string predictions_csv(const Dataset& dataset, std::span<const uint32_t> classes);

/// The same from all the network's outputs, [sample][output]. Classes gain a `score`, the largest
/// output; a regression has `NAME_predicted,NAME_expected` for each target, in the table's units;
/// a reconstructed image has its `rmse`.
std::string predictions_csv(const Dataset& dataset, std::span<const float> outputs);

}  // namespace edgevp::formats

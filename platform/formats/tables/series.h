#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "platform/formats/text.h"

namespace edgevp::formats {

inline constexpr uint64_t kMaxSeriesValues = uint64_t{1} << 27;

/// A series of at least one finite number: a column of a table, or the only row of a file.
/// `column` is a name or a number from 1, and may be empty if only one column can be meant.
/// Messages call it `option`. Throws InputError, with the place, for a cell that is no number.
std::vector<double> read_series(const std::filesystem::path& path, std::string_view column,
                                Notices& notices, std::string_view option = "--column");

}  // namespace edgevp::formats

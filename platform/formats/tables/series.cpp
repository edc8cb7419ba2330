#include "platform/formats/tables/series.h"

#include <algorithm>
#include <array>

#include "models/common/error.h"
#include "platform/formats/tables/table.h"

namespace edgevp::formats {
namespace {

bool is_time_axis(const Column& column) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"", "t", "i", "n", "id", "index", "sample", "step", "time", "timestamp", "date", "year"});
  const std::string name = to_lower(column.name);
  return std::ranges::count(kNames, name.substr(0, name.find_first_of(" _(["))) != 0;
}

/// The columns that could hold the series.
std::vector<size_t> candidate_columns(const Table& table) {
  std::vector<size_t> numeric;
  for (size_t column = 0; column < table.columns().size(); ++column) {
    if (table.columns()[column].is_numeric) {
      numeric.push_back(column);
    }
  }
  const auto is_time = [&](size_t column) { return is_time_axis(table.columns()[column]); };
  if (numeric.size() == 2 && std::ranges::count_if(numeric, is_time) == 1) {
    std::erase_if(numeric, is_time);
  }
  return numeric;
}

std::vector<double> read_column(Table& table, size_t column) {
  std::vector<double> values;
  while (table.next_row()) {
    if (values.size() == kMaxSeriesValues) {
      throw InputError("{} has more than {} values, the limit for a series", table.name(),
                       kMaxSeriesValues);
    }
    values.push_back(table.number(column));
  }
  if (values.empty()) {
    throw InputError("{} has no values below its header", table.name());
  }
  return values;
}

std::vector<double> read_only_row(Table& table, const std::vector<size_t>& candidates,
                                  std::string_view option) {
  std::vector<double> values;
  if (!table.has_header() && table.next_row()) {
    for (size_t column = 0; column < table.columns().size(); ++column) {
      if (!table.columns()[column].is_unused) {
        values.push_back(table.number(column));
      }
    }
  }
  if (values.empty() || table.next_row()) {
    const bool may_be_decimal = table.delimiter() == ',' && table.columns().size() == 2;
    throw InputError(
        "{} has {} of numbers ({}); choose one with {}{}", table.name(),
        counted(candidates.size(), "column"), table.titles(candidates), option,
        may_be_decimal && !table.has_header()
            ? ", or if the commas are decimal marks, put a header line above the values"
            : "");
  }
  return values;
}

}  // namespace

std::vector<double> read_series(const std::filesystem::path& path, std::string_view column,
                                Notices& notices, std::string_view option) {
  Table table(path, notices);
  if (!column.empty()) {
    const std::vector<size_t> selected = table.select(column, option);
    if (selected.size() != 1) {
      throw InputError("{} takes one column, not {}", option, in_quotes(column));
    }
    return read_column(table, selected[0]);
  }

  const std::vector<size_t> candidates = candidate_columns(table);
  if (candidates.size() != 1) {
    return read_only_row(table, candidates, option);
  }
  if (table.columns().size() > 1) {
    notices.push_back(fmt::format("{}: the series is {}; {} chooses another", table.name(),
                                  table.titles(candidates), option));
  }
  return read_column(table, candidates[0]);
}

}  // namespace edgevp::formats

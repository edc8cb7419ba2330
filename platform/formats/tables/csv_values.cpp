#include "platform/formats/tables/csv_values.h"

#include <zlib.h>

#include <algorithm>
#include <cmath>

#include "models/common/error.h"

namespace edgevp::formats {
namespace {

constexpr double kMaxMagnitude = 1e30;

float bounded(double value) {
  return static_cast<float>(std::clamp(value, -kMaxMagnitude, kMaxMagnitude));
}

template <typename Visit>
void for_each_value(std::vector<float>& values, size_t width, Visit visit) {
  for (size_t row = 0; row < values.size(); row += width) {
    for (size_t column = 0; column < width; ++column) {
      visit(values[row + column], column);
    }
  }
}

}  // namespace

void NumericColumns::append_row(const Table& table, const std::vector<size_t>& columns) {
  for (const size_t column : columns) {
    values_.push_back(table.number(column));
    if (std::abs(values_.back()) > kMaxMagnitude) {
      table.refuse(column,
                   fmt::format("{} is beyond the limit of {}", values_.back(), kMaxMagnitude));
    }
  }
}

std::vector<float> NumericColumns::standardise(const RowIndices& rows,
                                               std::span<Meaning::Column> columns) const {
  // Distances from the first row, so that a large offset, as of a timestamp, costs no precision.
  const size_t width = columns.size();
  std::vector<float> values;
  values.reserve(rows.size() * width);
  for (const uint32_t row : rows) {
    for (size_t column = 0; column < width; ++column) {
      values.push_back(static_cast<float>(values_[row * width + column] - values_[column]));
    }
  }
  const auto count = static_cast<double>(rows.size());
  std::vector<double> means(width);
  std::vector<double> squares(width);
  for_each_value(values, width, [&](float value, size_t column) { means[column] += value; });
  for (double& mean : means) {
    mean /= count;
  }
  for_each_value(values, width, [&](float value, size_t column) {
    squares[column] += (value - means[column]) * (value - means[column]);
  });
  for (size_t column = 0; column < width; ++column) {
    const auto deviation = static_cast<float>(std::sqrt(squares[column] / count));
    columns[column].mean = values_[column] + means[column];
    columns[column].scale = std::isnormal(deviation) ? deviation : 1;
  }
  for_each_value(values, width, [&](float& value, size_t column) {
    value = bounded((value - means[column]) / columns[column].scale);
  });
  return values;
}

std::vector<float> NumericColumns::scaled(const RowIndices& rows,
                                          std::span<const Meaning::Column> columns) const {
  std::vector<float> values;
  values.reserve(rows.size() * columns.size());
  for (const uint32_t row : rows) {
    size_t at = row * columns.size();
    for (const Meaning::Column& column : columns) {
      values.push_back(bounded((values_[at++] - column.mean) / column.scale));
    }
  }
  return values;
}

uint32_t NumericColumns::checksum() const {
  return crc32_z(0, reinterpret_cast<const Bytef*>(values_.data()),
                 std::span(values_).size_bytes());
}

void ClassColumn::append_row(const Table& table, size_t column, uint32_t limit) {
  const std::string& text = table.text(column);
  const bool is_numeric = table.columns()[column].is_numeric;
  const auto [entry, is_new] = first_seen_.try_emplace(
      {is_numeric ? table.number(column) : 0, is_numeric ? "" : to_lower(text)}, names_.size());
  if (is_new && names_.size() == limit) {
    table.refuse(column,
                 fmt::format("{} is one class more than the network's {}, after {}; for a "
                             "regression, --target names a column for each output",
                             in_quotes(text), counted(limit, "output"), quoted_list(names_)));
  }
  if (is_new) {
    names_.push_back(text);
  }
  rows_.push_back(entry->second);
}

std::vector<Meaning::Class> ClassColumn::sorted() const {
  std::vector<Meaning::Class> classes;
  classes.reserve(first_seen_.size());
  for (const auto& [key, seen] : first_seen_) {
    classes.push_back({names_[seen], key.second.empty() ? std::optional(key.first) : std::nullopt});
  }
  return classes;
}

std::vector<uint32_t> ClassColumn::label_rows(std::span<const uint32_t> labels) const {
  std::vector<uint32_t> label_of(names_.size());
  for (size_t rank = 0; const auto& [key, seen] : first_seen_) {
    label_of[seen] = labels[rank++];
  }
  std::vector<uint32_t> rows(rows_.size());
  std::ranges::transform(rows_, rows.begin(), [&](uint32_t seen) { return label_of[seen]; });
  return rows;
}

uint32_t read_one_hot(const Table& table, const std::vector<size_t>& columns) {
  const auto value_is = [&](double wanted) {
    return [&table, wanted](size_t column) { return table.number(column) == wanted; };
  };
  const auto hot = std::ranges::find_if(columns, value_is(1));
  if (hot == columns.end() ||
      std::ranges::count_if(columns, value_is(0)) + 1 != std::ssize(columns)) {
    throw InputError(
        "{}:{}: for a softmax, one of {} must be 1 and the others 0; for a regression, "
        "end the network with a [cost] layer instead",
        table.name(), table.line(), table.titles(columns));
  }
  return hot - columns.begin();
}

}  // namespace edgevp::formats

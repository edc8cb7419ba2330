#include "platform/formats/tables/table.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "models/common/error.h"

namespace edgevp::formats {
namespace {

std::optional<size_t> parse_index(std::string_view text) {
  size_t index = 0;
  const char* end = text.data() + text.size();
  const std::from_chars_result result = std::from_chars(text.data(), end, index);
  return result.ec == std::errc() && result.ptr == end ? std::optional(index) : std::nullopt;
}

}  // namespace

Table::Table(const std::filesystem::path& path, Notices& notices, std::optional<NumberFormat> known)
    : rows_(path), notices_(notices) {
  while (rows_.in_sample() && rows_.read_row(row_)) {
    read_ahead_.push_back(row_);
  }
  layout_ = infer_layout(read_ahead_, rows_, notices, known);
}

std::optional<NumberFormat> Table::number_format() const {
  if (layout_.mark_line == 0 && !layout_.is_mark_known) {
    return std::nullopt;
  }
  return NumberFormat{layout_.mark, delimiter() == ','};
}

std::string Table::title(size_t column) const {
  const std::string& header = columns()[column].name;
  return header.empty() ? fmt::format("column {}", column + 1) : header;
}

std::string Table::titles(const std::vector<size_t>& columns) const {
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(), [&](size_t column) { return title(column); });
  return quoted_list(names);
}

std::vector<size_t> Table::select(std::string_view list, std::string_view option) const {
  std::vector<size_t> selected;
  const bool is_one_name = std::ranges::count(columns(), list, &Column::name) != 0;
  for (const std::string_view item : split(list, is_one_name ? "" : ",")) {
    select_item(without_quotes(item), option, selected);
  }
  std::vector<size_t> sorted = selected;
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
    throw InputError("{} names {} twice", option, in_quotes(title(*twice)));
  }
  return selected;
}

void Table::select_item(std::string_view item, std::string_view option,
                        std::vector<size_t>& to) const {
  std::vector<std::string> names(columns().size());
  std::ranges::transform(columns(), names.begin(), &Column::name);
  for (const bool exact : {true, false}) {
    const auto matches = [&](const std::string& each) {
      return !each.empty() && (exact ? each == item : to_lower(each) == to_lower(item));
    };
    if (std::ranges::count_if(names, matches) > 1) {
      throw InputError("{}: {} has several columns named {}; give a number instead", option, name(),
                       in_quotes(item));
    }
    if (const auto found = std::ranges::find_if(names, matches); found != names.end()) {
      to.push_back(found - names.begin());
      return;
    }
  }

  const std::vector<std::string_view> ends = split(item, "-");
  const size_t first = parse_index(ends.front()).value_or(0);
  const size_t last = parse_index(ends.back()).value_or(0);
  if (ends.size() > 2 || first == 0 || first > last || last > layout_.used_width) {
    std::erase(names, "");
    throw InputError("{}: {} has no column {}; its columns are 1 to {}{}{}", option, name(),
                     in_quotes(item), layout_.used_width,
                     names.empty() ? ", without a header" : ": " + quoted_list(names),
                     suggestion(item, names));
  }
  for (size_t column = first; column <= last; ++column) {
    to.push_back(column - 1);
  }
}

bool Table::read_row(Row& row) {
  // Files that were joined repeat their header.
  const auto is_header = [&] {
    return row.cells == layout_.header.cells && !std::ranges::all_of(row.cells, is_number);
  };
  do {
    if (!read_ahead_.empty()) {
      row = std::move(read_ahead_.front());
      read_ahead_.pop_front();
    } else if (!rows_.read_row(row)) {
      return false;
    }
  } while (row.is_comment || is_header());
  return true;
}

bool Table::is_closing_total() {
  constexpr auto kWords =
      std::to_array<std::string_view>({"total", "totals", "grand total", "sum"});
  const std::string& first = row_.cells[0];
  if (is_digit(first[0]) || std::ranges::count(kWords, to_lower(split(first, ":")[0])) == 0) {
    return false;
  }
  if (Row next; read_row(next)) {
    read_ahead_.push_front(std::move(next));
    return false;
  }
  notices_.push_back(fmt::format("{}:{}: skipped the row of totals", name(), line()));
  return true;
}

bool Table::next_row() {
  if (!read_row(row_) || is_closing_total()) {
    return false;
  }
  if (row_.cells.size() < layout_.used_width || row_.used_width() > columns().size()) {
    throw InputError("{}:{}: the row that starts with {} has {}, but the table has {}", name(),
                     line(), in_quotes(row_.cells[0]), counted(row_.used_width(), "cell"),
                     counted(layout_.used_width, "column"));
  }
  row_.cells.resize(columns().size());
  return true;
}

const std::string& Table::text(size_t column) const {
  if (row_.cells[column].empty()) {
    refuse(column, "the cell is empty");
  }
  return row_.cells[column];
}

double Table::number(size_t column) const {
  const std::string& cell = text(column);
  const std::optional<double> value = parse_number(cell, layout_.mark);
  if (value && !number_format() && cell.find(',') != std::string::npos && depends_on_mark(cell)) {
    refuse(column, fmt::format("{} is ambiguous; save the file with decimal points and without "
                               "thousands separators",
                               in_quotes(cell)));
  }
  if (value) {
    return *value;
  }
  const std::optional<double> otherwise = parse_with_either_mark(cell);
  if (!otherwise) {
    refuse(column, fmt::format("{} is not a finite number", in_quotes(cell)));
  }
  if (layout_.mark_line != 0) {
    refuse(column, fmt::format("{} has another decimal mark than line {}; use one throughout",
                               in_quotes(cell), layout_.mark_line));
  }
  return *otherwise;
}

void Table::refuse(size_t column, std::string_view cause) const {
  const std::string& header = columns()[column].name;
  throw InputError("{}:{}: column {}{}: {}", name(), line(), column + 1,
                   header.empty() ? "" : fmt::format(" ({})", in_quotes(header)), cause);
}

}  // namespace edgevp::formats

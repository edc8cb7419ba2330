#include "platform/formats/tables/table_layout.h"

#include <algorithm>
#include <array>
#include <map>

#include "models/common/error.h"

namespace edgevp::formats {
namespace {

/// Whether a cell is a number, or what programs write in place of one.
bool is_value(const std::string& cell) {
  constexpr auto kMissing = std::to_array<std::string_view>(
      {"nan", "-nan", "inf", "-inf", "+inf", "infinity", "-infinity", "na", "n/a", "null", "?"});
  // `Na` is a fine name for a column, and `NA` is not.
  return is_number(cell) || is_spreadsheet_error(cell) ||
         (cell != "Na" && std::ranges::count(kMissing, to_lower(cell)) != 0);
}

/// Whether a cell is more likely a badly written number than a name: `12x`, `(3.5)`, `about 2.1`.
bool is_spoilt_value(std::string_view cell) {
  constexpr std::string_view kFullWidthForms = "\xef\xbc";
  const std::vector<std::string_view> words = split(cell, " ()<>~$%*");
  const auto is_fraction = [](std::string_view word) {
    return is_number(word) && word.find_first_of(".,") < word.size() - 1;
  };
  const size_t first = cell.find_first_not_of("(<>~$+-.");
  const bool starts_as_number = first != std::string_view::npos && is_digit(cell[first]);
  return (starts_as_number && cell.find(' ') == std::string_view::npos) ||
         cell.starts_with(kFullWidthForms) || std::ranges::any_of(words, is_fraction);
}

size_t filled_cells(const Row& row) {
  return std::ranges::count_if(row.cells, [](const std::string& cell) { return !cell.empty(); });
}

bool has_number(const Row& row) {
  return !row.is_comment && std::ranges::any_of(row.cells, is_number);
}

class LayoutFinder {
 public:
  LayoutFinder(std::deque<Row>& sample, const RowReader& source, Notices& notices)
      : sample_(sample), source_(source), notices_(notices) {}

  TableLayout find(std::optional<NumberFormat> known) {
    if (sample_.empty()) {
      throw InputError("{} is empty", source_.name());
    }
    if (std::ranges::none_of(sample_, has_number)) {
      refuse_without_data(sample_.back());
    }
    find_columns();
    choose_header(take_rows_above_data());
    find_decimal_mark(known);
    return std::move(layout_);
  }

 private:
  [[noreturn]] void refuse_without_data(const Row& last) const {
    throw InputError("{}:{}: found no row of numbers; this one has {}", source_.name(), last.line,
                     quoted_list(last.cells));
  }

  size_t width_of(const Row& row) const {
    return source_.delimiter() == ' ' ? row.used_width() : row.cells.size();
  }

  bool is_numeric(size_t column) const {
    return column < layout_.columns.size() && layout_.columns[column].is_numeric;
  }

  void find_columns() {
    // Only rows with a number vote, and in a tie the lowest wins, since titles are at the top.
    std::map<size_t, size_t> votes;
    std::vector<const Row*> data;
    size_t width = 0;
    for (const Row& row : sample_) {
      if (has_number(row)) {
        data.push_back(&row);
        const size_t count = ++votes[width_of(row)];
        width = count >= votes[width] ? width_of(row) : width;
      }
    }
    std::erase_if(data, [&](const Row* row) { return width_of(*row) != width; });
    typical_ = *data.back();

    for (size_t column = 0; column < width; ++column) {
      size_t numbers = 0;
      size_t filled = 0;
      for (const Row* row : data) {
        numbers += is_number(row->cells[column]) ? 1 : 0;
        filled += row->cells[column].empty() ? 0 : 1;
      }
      layout_.columns.push_back(
          {.is_numeric = numbers != 0 && 2 * numbers >= filled, .is_unused = filled == 0});
      layout_.used_width = filled == 0 ? layout_.used_width : column + 1;
    }
  }

  /// Whether the row is data. A bad first row must count, or it would pass for a header unseen.
  bool is_data(const Row& row, bool follows_names) const {
    if (row.is_comment) {
      return false;
    }
    if (row.used_width() != layout_.used_width && std::ranges::any_of(row.cells, is_value)) {
      // `Samples,1000` only describes a wider table.
      return is_value(row.cells[0]) || (!is_numeric(0) && row.used_width() > 2);
    }
    if (row.cells.size() < layout_.used_width || row.used_width() > layout_.columns.size()) {
      return false;
    }
    bool has_name = false;
    bool has_spoilt_value = false;
    for (size_t column = 0; column < layout_.used_width; ++column) {
      const std::string& cell = row.cells[column];
      const bool is_date =
          !is_numeric(column) && is_digit(cell[0]) && is_digit(typical_.cells[column][0]);
      if (is_date || (is_numeric(column) && is_value(cell))) {
        return true;
      }
      if (is_numeric(column) && !cell.empty()) {
        (is_spoilt_value(cell) ? has_spoilt_value : has_name) = true;
      }
    }
    return !has_name && (has_spoilt_value || follows_names || row.used_width() == 0);
  }

  /// Whether the first row is the `0,1,2,...` with which pandas heads columns that have no names.
  bool starts_with_numbered_names() const {
    constexpr size_t kTooManyForChance = 8;
    size_t count = 0;
    bool has_word = false;
    for (size_t column = 0; column < sample_[0].used_width(); ++column) {
      const std::string& cell = sample_[0].cells[column];
      if (!is_number(cell)) {
        has_word = has_word || (is_numeric(column) && !is_value(cell));
      } else if (cell != std::to_string(count++)) {
        return false;
      }
    }
    const auto is_fraction = [](const std::string& cell) {
      return is_number(cell) && cell.find_first_of(".,") != std::string::npos;
    };
    const bool is_above_index =
        count == 1 && sample_[0].cells[0].empty() && sample_[0].used_width() == 2;
    return sample_.size() > 1 && count >= (is_above_index ? 1 : 2) &&
           ((is_above_index && sample_[1].cells[0] == "0") || has_word ||
            count >= kTooManyForChance ||
            (count > 2 && std::ranges::count_if(sample_[1].cells, is_fraction) > 1));
  }

  std::vector<Row> take_rows_above_data() {
    std::vector<Row> above;
    const auto take_first = [&] {
      above.push_back(std::move(sample_[0]));
      sample_.pop_front();
    };
    while (!is_data(sample_[0], !above.empty() && can_name_columns(above.back()))) {
      take_first();
      if (sample_.empty()) {
        refuse_without_data(above.back());
      }
    }
    if ((above.empty() || above.back().is_comment || !can_name_columns(above.back())) &&
        starts_with_numbered_names()) {
      notices_.push_back(fmt::format("{}:{}: took 0, 1, ... for the names of the columns",
                                     source_.name(), sample_[0].line));
      take_first();
    }
    return above;
  }

  bool can_name_columns(const Row& row) const {
    const size_t width = layout_.used_width;
    const bool lacks_one = width > 2 && filled_cells(row) + 1 == width;
    return row.used_width() <= layout_.columns.size() && 2 * filled_cells(row) >= width &&
           (row.used_width() >= width || lacks_one);
  }

  bool is_units_below(const Row& row, const Row& names) const {
    const auto is_unit = [](const std::string& cell) { return cell.find_first_of("-([") == 0; };
    return !names.is_comment && row.line == names.line + 1 &&
           filled_cells(row) <= filled_cells(names) &&
           (layout_.used_width > 2 || std::ranges::any_of(row.cells, is_unit));
  }

  /// The lowest row that can name the columns, unless it holds their units. NumPy writes its header
  /// as a comment.
  void choose_header(const std::vector<Row>& above) {
    const Row* header = nullptr;
    for (const Row& row : above) {
      const bool is_remark =
          row.is_comment && (layout_.used_width == 1 || (header != nullptr && !header->is_comment));
      if (can_name_columns(row) && !is_remark &&
          (header == nullptr || !is_units_below(row, *header))) {
        header = &row;
      }
    }
    std::vector<const Row*> skipped;
    for (const Row& row : above) {
      if (&row == header) {
        name_columns(row);
      } else if (!row.is_comment) {
        skipped.push_back(&row);
      }
    }
    if (!skipped.empty()) {
      notices_.push_back(fmt::format(
          "{}:{}: skipped {} of text above the data{}", source_.name(), skipped[0]->line,
          counted(skipped.size(), "line"),
          header == nullptr ? "" : fmt::format(", and took line {} for the header", header->line)));
    }
  }

  void name_columns(const Row& header) {
    layout_.header = header;
    // R writes no cell above its column of row names.
    const size_t first = header.cells.size() + 1 == layout_.used_width ? 1 : 0;
    for (size_t cell = 0; cell < header.used_width(); ++cell) {
      layout_.columns[first + cell].name = header.cells[cell];
    }
  }

  void find_decimal_mark(std::optional<NumberFormat> known) {
    const Row* doubtful_row = nullptr;
    size_t doubtful_column = 0;
    for (const Row& row : sample_) {
      for (size_t column = 0; column < row.cells.size() && !row.is_comment; ++column) {
        const std::string& cell = row.cells[column];
        if (!is_numeric(column)) {
          continue;
        }
        const bool fits_point = parse_number(cell, DecimalMark::point).has_value();
        if (fits_point != parse_number(cell, DecimalMark::comma).has_value()) {
          layout_.mark = fits_point ? DecimalMark::point : DecimalMark::comma;
          layout_.mark_line = row.line;
          return;
        }
        if (doubtful_row == nullptr && depends_on_mark(cell)) {
          doubtful_row = &row;
          doubtful_column = column;
        }
      }
    }
    if (known && known->is_comma_separated == (source_.delimiter() == ',')) {
      layout_.mark = known->mark;
      layout_.is_mark_known = true;
      if (doubtful_row != nullptr &&
          (known->mark == DecimalMark::comma || source_.delimiter() == ';')) {
        const std::string& cell = doubtful_row->cells[doubtful_column];
        notices_.push_back(fmt::format("{}:{}: read {} as {}, by the training table's decimal mark",
                                       source_.name(), doubtful_row->line, in_quotes(cell),
                                       parse_number(cell, known->mark).value_or(0)));
      }
    } else if (source_.delimiter() == ';' && doubtful_row != nullptr) {
      settle_doubtful_mark(*doubtful_row, doubtful_column);
    }
  }

  /// Between semicolons, `1.234` and `1,234` are fractions, unless whole numbers stand beside them.
  void settle_doubtful_mark(const Row& row, size_t column) {
    const std::string& cell = row.cells[column];
    const auto has_whole_number = [&](const Row& other) {
      return !other.is_comment && column < other.cells.size() && is_number(other.cells[column]) &&
             !depends_on_mark(other.cells[column]);
    };
    if (std::ranges::any_of(sample_, has_whole_number)) {
      throw InputError(
          "{}:{}: column {}: {} may be a fraction or thousands; save the file without "
          "thousands separators, or with another number of decimals",
          source_.name(), row.line, column + 1, in_quotes(cell));
    }
    layout_.mark = cell.find(',') != std::string::npos ? DecimalMark::comma : DecimalMark::point;
    layout_.mark_line = row.line;
    notices_.push_back(fmt::format("{}:{}: read {} as a fraction, not as thousands", source_.name(),
                                   row.line, in_quotes(cell)));
  }

  std::deque<Row>& sample_;
  const RowReader& source_;
  Notices& notices_;
  Row typical_;
  TableLayout layout_;
};

}  // namespace

TableLayout infer_layout(std::deque<Row>& sample, const RowReader& source, Notices& notices,
                         std::optional<NumberFormat> known) {
  return LayoutFinder(sample, source, notices).find(known);
}

}  // namespace edgevp::formats

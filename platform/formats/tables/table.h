#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "platform/formats/tables/rows.h"
#include "platform/formats/tables/table_layout.h"

namespace edgevp::formats {

/// A table as people and spreadsheets save it, read row by row. Titles, the header and the decimal
/// mark are inferred from its first rows; a later row that contradicts them is refused.
class Table {
 public:
  /// Throws InputError if the file has no row with a number. `known` is the format of the training
  /// table, for a file whose numbers do not show their own.
  Table(const std::filesystem::path& path, Notices& notices,
        std::optional<NumberFormat> known = {});

  const std::string& name() const { return rows_.name(); }
  char delimiter() const { return rows_.delimiter(); }
  bool has_header() const { return layout_.header.line != 0; }
  const std::vector<Column>& columns() const { return layout_.columns; }
  /// The columns up to the last one that is used.
  size_t width() const { return layout_.used_width; }
  /// Nothing if no number shows it.
  std::optional<NumberFormat> number_format() const;
  /// The column's name, or else `column 3`, counted from 1.
  std::string title(size_t column) const;
  std::string titles(const std::vector<size_t>& columns) const;
  /// The columns of a list such as `vx,vy` or `2,8-9`. Messages blame `option`.
  std::vector<size_t> select(std::string_view list, std::string_view option) const;

  /// Moves to the next row of data. Returns false after the last one.
  bool next_row();
  uint64_t line() const { return row_.line; }
  /// These throw InputError, with the place, if the current row's cell is empty or no number.
  const std::string& text(size_t column) const;
  double number(size_t column) const;
  [[noreturn]] void refuse(size_t column, std::string_view cause) const;

 private:
  bool read_row(Row& row);
  bool is_closing_total();
  void select_item(std::string_view item, std::string_view option, std::vector<size_t>& to) const;

  RowReader rows_;
  Notices& notices_;
  std::deque<Row> read_ahead_;
  TableLayout layout_;
  Row row_;
};

}  // namespace edgevp::formats

#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <string>
#include <vector>

#include "platform/formats/text_file.h"

namespace edgevp::formats {

struct Row {
  std::vector<std::string> cells;  ///< Trimmed and without their quotes.
  uint64_t line = 0;
  bool is_comment = false;  ///< The line starts with `#`, which `cells` leaves out.

  /// The number of cells up to the last one that is not empty.
  size_t used_width() const;
};

/// Whether a cell is what a spreadsheet shows for a failed formula, such as `#DIV/0!`.
bool is_spreadsheet_error(std::string_view cell);

/// Splits a text file into rows of cells. The delimiter (comma, semicolon, tab, bar or spaces) is
/// the one that makes the first lines a table of numbers; Excel's `sep=` line overrides it.
class RowReader {
 public:
  static constexpr size_t kMaxCells = 1 << 20;
  /// The start of a file, from which its layout is inferred, ends at either limit.
  static constexpr size_t kSampleLines = 1000;
  static constexpr size_t kSampleBytes = kMebibyte;

  explicit RowReader(const std::filesystem::path& path);

  /// Skips rows without content. Returns false after the last row.
  bool read_row(Row& row);
  /// Whether rows of the file's start have yet to be read.
  bool in_sample() const { return !sample_.empty(); }

  const std::string& name() const { return file_.name(); }
  /// A space stands for any run of blanks, and NUL for a file of one column.
  char delimiter() const { return delimiter_; }

 private:
  bool read_line(Line& line);

  TextFile file_;
  std::deque<Line> sample_;
  Line line_;
  char delimiter_ = '\0';
};

}  // namespace edgevp::formats

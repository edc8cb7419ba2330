#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "platform/formats/number.h"
#include "platform/formats/tables/rows.h"
#include "platform/formats/text.h"

namespace edgevp::formats {

struct Column {
  std::string name;         ///< Empty if the header gives none.
  bool is_numeric = false;  ///< Most of its first values are numbers.
  bool is_unused = false;   ///< Its first rows are all empty, as after a trailing delimiter.
};

/// What the first rows of a table tell about all of it.
struct TableLayout {
  std::vector<Column> columns;
  size_t used_width = 0;  ///< The columns up to the last one that is used.
  Row header;             ///< Its line is 0 if there is none.
  DecimalMark mark = DecimalMark::point;
  uint64_t mark_line = 0;      ///< The line that shows the decimal mark, if one does.
  bool is_mark_known = false;  ///< No line shows it, but another table of the same data did.
};

/// Numbers such as `1.250` are read as in the `known` format, unless others show the file's own.
/// Also removes the titles and the header from `sample`. Throws InputError if no data remains.
TableLayout infer_layout(std::deque<Row>& sample, const RowReader& source, Notices& notices,
                         std::optional<NumberFormat> known = {});

}  // namespace edgevp::formats

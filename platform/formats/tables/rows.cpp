#include "platform/formats/tables/rows.h"

#include <algorithm>
#include <span>

#include "models/common/error.h"
#include "platform/formats/number.h"
#include "platform/formats/text.h"

namespace edgevp::formats {
namespace {

constexpr uint64_t kMaxTableBytes = 8 * kGibibyte;
constexpr char kNoDelimiter = '\0';
constexpr size_t kMinSampleLines = 4;

/// Cuts one line into cells.
class CellScanner {
 public:
  CellScanner(std::string_view line, char delimiter) : rest_(line), delimiter_(delimiter) {}

  /// Stops one cell past the limit. Returns false if the line ends inside quotes.
  bool scan(std::vector<std::string>& cells) {
    cells.clear();
    while (cells.size() <= RowReader::kMaxCells) {
      skip_padding();
      std::string& cell = cells.emplace_back();
      if (rest_.starts_with('"') && !scan_quoted(cell)) {
        return false;
      }
      scan_plain(cell);
      if (rest_.empty()) {
        break;
      }
      rest_.remove_prefix(1);
    }
    return true;
  }

 private:
  bool is_delimiter(char c) const { return c == delimiter_ || (delimiter_ == ' ' && c == '\t'); }

  void skip_padding() {
    while (!rest_.empty() && is_blank(rest_[0]) && !(rest_[0] == '\t' && delimiter_ == '\t')) {
      rest_.remove_prefix(1);
    }
  }

  bool scan_quoted(std::string& cell) {
    while (rest_.starts_with('"')) {
      const size_t close = rest_.find('"', 1);
      if (close == std::string_view::npos) {
        return false;
      }
      cell += rest_.substr(1, close - 1);
      rest_.remove_prefix(close + 1);
      cell += rest_.starts_with('"') ? "\"" : "";
    }
    cell = std::string(trim(cell));
    return true;
  }

  /// `#` starts a comment after a number, or between blanks; `item #2` and `C#` are text.
  bool starts_comment(size_t at) const {
    if (at == 0) {
      return delimiter_ == ' ' || rest_.starts_with("# ");
    }
    return is_number(trim(rest_.substr(0, std::min<size_t>(at, 64)))) ||
           (is_blank(rest_[at - 1]) && rest_.substr(at).starts_with("# "));
  }

  void scan_plain(std::string& cell) {
    size_t end = 0;
    for (; end < rest_.size() && !is_delimiter(rest_[end]); ++end) {
      if (rest_[end] == '#' && starts_comment(end)) {
        rest_ = rest_.substr(0, end);
        break;
      }
    }
    cell += without_quotes(trim(rest_.substr(0, end)));
    rest_.remove_prefix(end);
  }

  std::string_view rest_;
  char delimiter_;
};

bool is_comment_line(std::string_view text) {
  text = trim(text);
  return text.starts_with('#') &&
         !is_spreadsheet_error(text.substr(0, text.find_first_of(",;\t| ")));
}

/// About the share of cells that are numbers, or 0 if the delimiter leaves most lines whole.
double delimiter_score(std::span<const std::string_view> lines, char delimiter) {
  size_t unsplit = 0;
  size_t numbers = 0;
  size_t total = 0;
  Row row;
  for (const std::string_view line : lines) {
    CellScanner(line, delimiter).scan(row.cells);
    if (delimiter == ' ') {
      row.cells.resize(row.used_width());
    }
    unsplit += row.cells.size() < 2 ? 1 : 0;
    numbers += std::ranges::count_if(row.cells, is_number);
    total +=
        std::ranges::count_if(row.cells, [](const std::string& cell) { return !cell.empty(); });
  }
  return 2 * unsplit > lines.size() ? 0 : (numbers + 0.5) / (total + 1.0);
}

/// One number on each line with a decimal comma also reads as two columns of whole numbers. It is
/// one column if some number has no comma, or if the line above the numbers has none.
bool is_column_of_decimal_commas(const std::deque<Line>& sample) {
  bool has_evidence = false;
  size_t numbers = 0;
  size_t others = 0;
  for (const Line& line : sample) {
    const std::string_view text = trim(line.text);
    if (text.empty() || is_comment_line(text)) {
      continue;
    }
    const bool lacks_comma = text.find(',') == std::string_view::npos;
    if (is_number(text) && (lacks_comma || parse_number(text, DecimalMark::comma)) &&
        text.find(' ') == std::string_view::npos) {
      has_evidence = has_evidence || lacks_comma;
      ++numbers;
    } else if (numbers == 0 && !is_digit(text[0]) && text[0] != '-') {
      has_evidence = text.find_first_of(",;\t|") == std::string_view::npos;
    } else {
      ++others;
    }
  }
  return has_evidence && numbers > 0 && others == 0;
}

char detect_delimiter(const std::deque<Line>& sample) {
  if (is_column_of_decimal_commas(sample)) {
    return kNoDelimiter;
  }
  // Titles and headers are at the top, so the lower half tells most about the data.
  std::vector<std::string_view> lines;
  for (const Line& line : sample) {
    if (std::ranges::any_of(line.text, is_digit) && !is_comment_line(line.text)) {
      lines.push_back(line.text);
    }
  }
  const std::span<const std::string_view> data = std::span(lines).subspan(lines.size() / 2);

  char best = kNoDelimiter;
  double best_score = 0;
  for (const char delimiter : {'\t', ';', '|', ',', ' '}) {
    const double score = data.empty() ? 0 : delimiter_score(data, delimiter);
    if (score > best_score) {
      best = delimiter;
      best_score = score;
    }
    // A comma beside one of the rarer delimiters is a decimal mark or part of a text.
    if (delimiter == '|' && best != kNoDelimiter && best_score > 0.25) {
      break;
    }
  }
  return best;
}

}  // namespace

bool is_spreadsheet_error(std::string_view cell) {
  return cell == "#N/A" || cell == "#NAME?" || (cell.starts_with('#') && cell.ends_with('!'));
}

size_t Row::used_width() const {
  size_t width = cells.size();
  while (width > 0 && cells[width - 1].empty()) {
    --width;
  }
  return width;
}

RowReader::RowReader(const std::filesystem::path& path) : file_(path, kMaxTableBytes) {
  size_t bytes = 0;
  while (sample_.size() < kSampleLines &&
         (bytes < kSampleBytes || sample_.size() < kMinSampleLines) && file_.read_line(line_)) {
    if (!trim(line_.text).empty()) {
      bytes += line_.text.size();
      sample_.push_back(line_);
    }
  }
  constexpr std::string_view kHint = "sep=";
  const std::string_view first = sample_.empty() ? "" : std::string_view(sample_[0].text);
  if (first.size() == kHint.size() + 1 && to_lower(first).starts_with(kHint)) {
    delimiter_ = first.back();
    sample_.pop_front();
  } else {
    delimiter_ = detect_delimiter(sample_);
  }
}

bool RowReader::read_row(Row& row) {
  constexpr int kMaxLinesInCell = 64;
  while (read_line(line_)) {
    row.line = line_.number;
    row.is_comment = is_comment_line(line_.text);
    if (row.is_comment) {
      line_.text.erase(0, line_.text.find('#') + 1);
    }
    int lines = 1;
    for (Line next; !CellScanner(line_.text, delimiter_).scan(row.cells) && !row.is_comment;) {
      if (++lines > kMaxLinesInCell || line_.text.size() > TextFile::kMaxLineBytes ||
          !read_line(next)) {
        throw InputError("{}:{}: a quote opens here and is not closed", name(), row.line);
      }
      line_.text += ' ' + next.text;
    }
    if (row.cells.size() > kMaxCells) {
      throw InputError("{}:{}: a row has at most {} cells", name(), row.line, kMaxCells);
    }
    // In a file of one column, a pair of quotes tells a missing value from an empty row.
    if (row.used_width() != 0 || line_.text == R"("")") {
      return true;
    }
  }
  return false;
}

bool RowReader::read_line(Line& line) {
  if (sample_.empty()) {
    return file_.read_line(line);
  }
  line = std::move(sample_.front());
  sample_.pop_front();
  return true;
}

}  // namespace edgevp::formats

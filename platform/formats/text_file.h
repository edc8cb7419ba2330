#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "platform/formats/input_file.h"

struct UConverter;

namespace edgevp::formats {

struct Line {
  std::string text;     ///< UTF-8, without the line break.
  uint64_t number = 0;  ///< From 1.
};

/// Reads a text file line by line, however it was saved: with LF, CRLF or CR; as UTF-8, UTF-16 or
/// Windows-1252; with or without a byte-order mark; gzipped or not. Binary files are refused.
class TextFile {
 public:
  static constexpr uint64_t kMaxLineBytes = 16 * kMebibyte;

  /// The file is refused once it turns out to hold more than `limit` bytes.
  TextFile(const std::filesystem::path& path, uint64_t limit);

  /// Returns false after the last line.
  bool read_line(Line& line);

  const std::string& name() const { return file_.name(); }

 private:
  using Converter = std::unique_ptr<UConverter, void (*)(UConverter*)>;

  bool refill();
  void inspect_start();
  void finish_line(Line& line);

  InputFile file_;
  uint64_t limit_;
  uint64_t bytes_read_ = 0;
  uint64_t lines_read_ = 0;
  Converter wide_decoder_;  ///< Null unless the file is UTF-16 or UTF-32.
  std::string buffer_;
  size_t position_ = 0;
  bool after_carriage_return_ = false;
};

}  // namespace edgevp::formats

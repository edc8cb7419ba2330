#include "platform/formats/text_file.h"

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>
#include <unicode/ustring.h>

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "models/common/error.h"

namespace edgevp::formats {
namespace {

constexpr size_t kTextPieceBytes = 64 * 1024;
constexpr std::string_view kByteOrderMark = "\ufeff";

/// The encoding that a file's mark names, or else UTF-16 if ICU finds that likely, or else UTF-8.
const char* unicode_encoding_of(std::string_view start) {
  constexpr int kMinConfidence = 30;  // Of 100; two ASCII characters in UTF-16 reach it.
  const auto size = static_cast<int32_t>(start.size());
  UErrorCode status = U_ZERO_ERROR;
  if (const char* marked = ucnv_detectUnicodeSignature(start.data(), size, nullptr, &status)) {
    return marked;
  }
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), start.data(), size, &status);
  int32_t count = 0;
  const UCharsetMatch** matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
  for (const UCharsetMatch* match : std::span(matches, count)) {
    const char* name = ucsdet_getName(match, &status);
    if (std::string_view(name).starts_with("UTF-16") &&
        ucsdet_getConfidence(match, &status) >= kMinConfidence) {
      return name;
    }
  }
  return "UTF-8";
}

bool is_utf8(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, text.data(), static_cast<int32_t>(text.size()), &status);
  return status != U_INVALID_CHAR_FOUND;
}

void assign_utf8(std::string& to, const icu::UnicodeString& text) {
  to.clear();
  text.toUTF8String(to);
}

/// Turns the next piece of a stream into UTF-8; an empty piece ends it. False if it is malformed.
bool decode_piece(UConverter* decoder, std::string& piece) {
  std::u16string units(piece.size() + 2, 0);
  const char* in = piece.data();
  char16_t* out = units.data();
  UErrorCode status = U_ZERO_ERROR;
  ucnv_setToUCallBack(decoder, UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  ucnv_toUnicode(decoder, &out, out + units.size(), &in, in + piece.size(), nullptr,
                 static_cast<UBool>(piece.empty()), &status);
  assign_utf8(piece, {units.data(), static_cast<int32_t>(out - units.data())});
  return U_SUCCESS(status) != 0;
}

}  // namespace

TextFile::TextFile(const std::filesystem::path& path, uint64_t limit)
    : file_(path), limit_(limit), wide_decoder_(nullptr, ucnv_close) {
  file_.check_limit(file_.size().value_or(0), limit_);
}

bool TextFile::read_line(Line& line) {
  line.text.clear();
  while (position_ < buffer_.size() || refill()) {
    if (std::exchange(after_carriage_return_, false) && buffer_[position_] == '\n') {
      ++position_;
      continue;
    }
    const std::string_view rest = std::string_view(buffer_).substr(position_);
    const size_t length =
        std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; }) - rest.begin();
    if (line.text.size() + length > kMaxLineBytes) {
      throw InputError("{}:{}: the line is longer than {} MiB", name(), lines_read_ + 1,
                       kMaxLineBytes / kMebibyte);
    }
    line.text += rest.substr(0, length);
    position_ += length;
    if (length < rest.size()) {
      after_carriage_return_ = buffer_[position_++] == '\r';
      finish_line(line);
      return true;
    }
  }
  // DOS programs end a file with Ctrl-Z.
  if (line.text.ends_with('\x1a')) {
    line.text.pop_back();
  }
  finish_line(line);
  return !line.text.empty();
}

void TextFile::finish_line(Line& line) {
  line.number = ++lines_read_;
  // Files that were joined with `cat` have marks further down as well.
  while (line.text.starts_with(kByteOrderMark)) {
    line.text.erase(0, kByteOrderMark.size());
  }
  // They may differ in their encodings too, so each line has its own. ICU would tell code pages
  // apart by their languages' prose, which tables and lists do not hold.
  if (!is_utf8(line.text)) {
    assign_utf8(line.text,
                {line.text.data(), static_cast<int32_t>(line.text.size()), "windows-1252"});
  }
}

bool TextFile::refill() {
  position_ = 0;
  buffer_.resize(kTextPieceBytes);
  buffer_.resize(file_.read(buffer_.data(), buffer_.size()));
  if (bytes_read_ == 0) {
    inspect_start();
  }
  bytes_read_ += buffer_.size();
  file_.check_limit(bytes_read_, limit_);

  if ((wide_decoder_ && !decode_piece(wide_decoder_.get(), buffer_)) ||
      buffer_.find('\0') != std::string::npos) {
    throw InputError("{} is not a text file: it holds binary data", name());
  }
  return !buffer_.empty();
}

void TextFile::inspect_start() {
  if (buffer_.starts_with("PK\3\4") || buffer_.starts_with("\xd0\xcf\x11\xe0")) {
    throw InputError("{} is a workbook or a zip archive; save or unpack it as text, such as CSV",
                     name());
  }
  UErrorCode status = U_ZERO_ERROR;
  wide_decoder_.reset(ucnv_open(unicode_encoding_of(buffer_), &status));
  if (wide_decoder_ && ucnv_getMinCharSize(wide_decoder_.get()) == 1) {
    wide_decoder_.reset();
  }
}

}  // namespace edgevp::formats

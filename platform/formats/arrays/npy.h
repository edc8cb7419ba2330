/// NumPy's array files: .npy, and .npz, which is a zip archive of them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace edgevp::formats {

/// One array of real numbers or booleans, whose header has been read. Its first axis counts rows.
class NpyArray {
 public:
  static constexpr size_t kMaxRank = 8;
  static constexpr uint64_t kMaxValues = uint64_t{1} << 40;

  /// Gives the file's next bytes, and returns how many: fewer only at its end.
  using Read = std::function<size_t(void* destination, size_t size)>;

  /// Throws InputError, with `name` and the cause.
  NpyArray(std::string name, Read read);

  const std::string& name() const { return name_; }
  const std::vector<uint64_t>& shape() const { return shape_; }
  uint64_t rows() const { return shape_.empty() ? 1 : shape_[0]; }
  uint64_t row_size() const { return row_size_; }
  bool holds_bytes() const { return kind_ == 'u' && value_bytes_ == 1; }
  bool holds_floats() const { return kind_ == 'f'; }
  /// The rows that must be read to get the first `count`: all, if it is stored by columns.
  uint64_t rows_to_read(uint64_t count) const { return by_columns_ ? rows() : count; }

  /// The values of the first `count` rows, last axis fastest. `Value` is `float`, or `uint8_t` if
  /// it holds bytes. Only one call is possible. Throws InputError for a value that is not finite.
  template <typename Value>
  std::vector<Value> read_rows(uint64_t count);

 private:
  void parse_header(const std::string& header);
  float decode(const uint8_t* bytes) const;

  std::string name_;
  Read read_;
  std::vector<uint64_t> shape_;
  uint64_t row_size_ = 1;
  char kind_ = 'f';
  uint32_t value_bytes_ = 4;
  bool big_endian_ = false;
  bool by_columns_ = false;
};

/// Opens an array when it is called.
using NpyArrays = std::map<std::string, std::function<NpyArray()>>;

/// The arrays of an .npz file or of a folder of .npy files, by name; or that of an .npy file, under
/// its stem.
NpyArrays list_arrays(const std::filesystem::path& path);

/// `(32, 1, 28, 28)`, as NumPy prints it.
std::string spell_shape(std::span<const uint64_t> shape);

/// The contents of an .npy file of float32.
std::string encode_npy(std::span<const uint64_t> shape, std::span<const float> values);

}  // namespace edgevp::formats

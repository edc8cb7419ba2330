#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

namespace edgevp::soc {

class Board;

/// Fills a board's memory before a run.
class Loader {
 public:
  virtual ~Loader() = default;

  virtual Board& board() = 0;
  /// Loads a further program and learns its symbols. Returns its entry point.
  virtual std::uint64_t load(const std::filesystem::path& program) = 0;
  /// Memory to fill or read. Throws InputError, naming `what`, unless the range is RAM.
  virtual std::span<std::uint8_t> memory(std::uint64_t address, std::uint64_t bytes,
                                         std::string_view what) = 0;
};

}  // namespace edgevp::soc

#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace edgevp::formats {

/// Finds files whose paths were written on another computer or for another working folder.
class PathFinder {
 public:
  /// `bases` are the folders to search, in order; an empty one is the working folder.
  explicit PathFinder(std::vector<std::filesystem::path> bases) : bases_(std::move(bases)) {}

  struct Found {
    std::filesystem::path path;
    bool is_by_suffix = false;  ///< Some leading folders of the written path were dropped.
  };

  /// The file as written, else the one under a base that shares the longest suffix with it. What
  /// worked for one file is tried first for the next one that is written in the same folder.
  std::optional<Found> find(std::string_view written);

  /// `'a', 'b'`: the bases, for a message.
  std::string searched() const;

 private:
  std::vector<std::filesystem::path> bases_;
  std::filesystem::path last_written_folder_;
  std::optional<Found> last_found_;
};

}  // namespace edgevp::formats

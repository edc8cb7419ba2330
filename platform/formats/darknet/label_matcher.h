#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace edgevp::formats {

/// Finds an image's class in its path. The first rule that gives any label decides:
///  1. the image's folder is named exactly like a label;
///  2. labels appear as whole words in the file name, as `cat` does in `12_cat.png`;
///  3. labels appear as whole words in a folder's name, from the innermost outwards;
///  4. labels appear anywhere in the file name, except as part of a longer number.
/// A label that only appears inside a longer one, as `c1` in `c10`, does not count. Letter case is
/// ignored unless it is all that tells two labels apart.
class LabelMatcher {
 public:
  struct Match {
    enum class Kind { none, one, several };

    Kind kind = Kind::none;
    uint32_t label = 0;
    bool covers_shorter_label = false;
    /// The label that the folders give where the name decided, or the reverse, if it is another.
    std::optional<uint32_t> rival;
  };

  explicit LabelMatcher(std::vector<std::string> labels);

  /// The first `shared_folders` are those of every image in the list. They say little about this
  /// one, so rule 3 comes last for them.
  Match match(std::string_view path, size_t shared_folders = 0) const;

 private:
  Match match_in_folders(std::span<const std::string_view> folders) const;
  Match match_in(std::string_view name, bool whole_words) const;

  std::vector<std::string> labels_;
  bool ignores_case_ = false;
};

/// How many leading folders all the paths have in common.
size_t count_shared_folders(std::span<const std::string> paths);

}  // namespace edgevp::formats

#include "platform/formats/darknet/path_finder.h"

#include <algorithm>

#include "platform/formats/text.h"

namespace edgevp::formats {
namespace {

bool is_file(const std::filesystem::path& path) {
  std::error_code error;
  return std::filesystem::is_regular_file(path, error);
}

}  // namespace

std::optional<PathFinder::Found> PathFinder::find(std::string_view written) {
  std::string portable(written);
  std::ranges::replace(portable, '\\', '/');
  const std::filesystem::path path = portable;

  if (last_found_ && path.parent_path() == last_written_folder_) {
    Found neighbour = *last_found_;
    if (is_file(neighbour.path.replace_filename(path.filename()))) {
      return neighbour;
    }
  }
  const auto remember = [&](Found found) {
    last_written_folder_ = path.parent_path();
    return last_found_ = std::move(found);
  };
  if (path.is_absolute() && is_file(path)) {
    return remember({path});
  }
  for (size_t start = 0; start < portable.size();) {
    for (const std::filesystem::path& base : bases_) {
      const std::filesystem::path candidate = base / portable.substr(start);
      if (portable[start] != '/' && is_file(candidate)) {
        return remember({candidate, start != 0});
      }
    }
    start = std::min(portable.find('/', start), portable.size()) + 1;
  }
  return std::nullopt;
}

std::string PathFinder::searched() const {
  std::vector<std::string> folders;
  for (const std::filesystem::path& base : bases_) {
    const std::string folder = base.empty() ? "." : base.string();
    if (std::ranges::count(folders, folder) == 0) {
      folders.push_back(folder);
    }
  }
  return quoted_list(folders);
}

}  // namespace edgevp::formats

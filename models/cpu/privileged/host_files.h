#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace edgevp::cpu {

/// The part of the host's file system that firmware may use: the regular files inside one folder.
/// Calls return what the system calls of their names do, with the error in `errno`.
class HostFiles {
 public:
  explicit HostFiles(const std::filesystem::path& root);

  /// Whether `name` stays inside the folder, once `..` and symbolic links are resolved.
  bool contains(const std::string& name) const { return resolve(name).has_value(); }

  int open(const std::string& name, int flags) const;
  int remove(const std::string& name) const;
  int rename(const std::string& from, const std::string& to) const;

  const std::filesystem::path& root() const { return root_; }

 private:
  std::optional<std::filesystem::path> resolve(const std::string& name) const;

  std::filesystem::path root_;
};

}  // namespace edgevp::cpu

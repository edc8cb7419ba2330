#include "models/cpu/privileged/host_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "models/common/error.h"

namespace edgevp::cpu {

HostFiles::HostFiles(const std::filesystem::path& root) {
  std::error_code error;
  root_ = std::filesystem::canonical(root, error);
  if (error || !std::filesystem::is_directory(root_)) {
    throw InputError("{}: the folder for the firmware's files does not exist", root.string());
  }
}

std::optional<std::filesystem::path> HostFiles::resolve(const std::string& name) const {
  errno = EACCES;
  if (name.find('\0') != std::string::npos) {
    return std::nullopt;
  }
  // Twice, since removing "missing/.." can uncover a link that the first pass did not reach.
  std::error_code error;
  auto path = std::filesystem::weakly_canonical(root_ / name, error);
  if (!error) {
    path = std::filesystem::weakly_canonical(path, error);
  }
  if (error || std::ranges::mismatch(root_, path).in1 != root_.end()) {
    errno = EACCES;
    return std::nullopt;
  }
  return path;
}

int HostFiles::open(const std::string& name, int flags) const {
  const auto path = resolve(name);
  if (!path) {
    return -1;
  }
  // A link that is left dangles, and may point outside; a pipe would block the simulator.
  const int descriptor = ::open(path->c_str(), flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
  struct stat status {};
  if (descriptor >= 0 && (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))) {
    close(descriptor);
    errno = S_ISDIR(status.st_mode) ? EISDIR : EACCES;
    return -1;
  }
  return descriptor;
}

int HostFiles::remove(const std::string& name) const {
  // The name itself, so that removing a link leaves its target alone.
  const auto folder = resolve(std::filesystem::path(name).parent_path());
  return folder && contains(name) ? unlink((root_ / name).c_str()) : -1;
}

int HostFiles::rename(const std::string& from, const std::string& to) const {
  const auto source = resolve(from);
  const auto target = source ? resolve(to) : std::nullopt;
  return source && target ? std::rename(source->c_str(), target->c_str()) : -1;
}

}  // namespace edgevp::cpu

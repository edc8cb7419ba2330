#include "platform/host/files.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "models/common/error.h"

namespace edgevp::host {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

std::optional<std::string> first_failed_write;

File open_file(const std::filesystem::path& path, const char* mode) {
  return {std::fopen(path.c_str(), mode), &std::fclose};
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::uint64_t max_bytes) {
  const File file = open_file(path, "rbe");
  std::error_code not_regular;
  const std::uint64_t size = std::filesystem::file_size(path, not_regular);
  bool too_big = !not_regular && size > max_bytes;

  std::string contents;
  contents.reserve(not_regular || too_big ? 0 : size);
  std::array<char, 1 << 16> chunk{};
  while (file && !too_big && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    contents.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
    too_big = contents.size() > max_bytes;
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw InputError("cannot read {}: {}", path.string(), std::strerror(errno));
  }
  if (too_big) {
    throw InputError("{} is larger than the limit of {} bytes", path.string(), max_bytes);
  }
  return contents;
}

void write_file(const std::filesystem::path& path, std::span<const std::byte> contents) {
  const std::string draft = fmt::format("{}.{}.partial", path.string(), getpid());
  const File file = open_file(draft, "wbe");
  const bool written = file &&
                       (contents.empty() || std::fwrite(contents.data(), 1, contents.size(),
                                                        file.get()) == contents.size()) &&
                       std::fflush(file.get()) == 0 && fdatasync(fileno(file.get())) == 0 &&
                       std::rename(draft.c_str(), path.c_str()) == 0;
  if (!written) {
    const int cause = errno;
    std::remove(draft.c_str());
    fail_to("write " + path.string(), cause);
  }
}

void write_file(const std::filesystem::path& path, std::string_view contents) {
  write_file(path, std::as_bytes(std::span(contents)));
}

void make_folder(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) {
    fail_to("create the folder " + path.string(), error.value());
  }
}

void note_failed_write(std::string message) {
  if (!first_failed_write) {
    first_failed_write = std::move(message);
  }
}

const std::optional<std::string>& failed_write() {
  return first_failed_write;
}

void fail_to(std::string_view action, int error) {
  constexpr std::array kOfThePath{ENOENT, ENOTDIR, EISDIR, EEXIST, ELOOP, ENAMETOOLONG};
  const std::string message = fmt::format("cannot {}: {}", action, std::strerror(error));
  if (std::ranges::count(kOfThePath, error) == 0) {
    note_failed_write(message);
  }
  throw InputError("{}", message);
}

}  // namespace edgevp::host

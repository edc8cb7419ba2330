#include "models/cpu/privileged/semihosting.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

namespace edgevp::cpu {
namespace {

enum Call : std::uint32_t {
  sys_open = 0x01,
  sys_close = 0x02,
  sys_writec = 0x03,
  sys_write0 = 0x04,
  sys_write = 0x05,
  sys_read = 0x06,
  sys_readc = 0x07,
  sys_iserror = 0x08,
  sys_istty = 0x09,
  sys_seek = 0x0A,
  sys_flen = 0x0C,
  sys_tmpnam = 0x0D,
  sys_remove = 0x0E,
  sys_rename = 0x0F,
  sys_clock = 0x10,
  sys_time = 0x11,
  sys_errno = 0x13,
  sys_get_cmdline = 0x15,
  sys_heapinfo = 0x16,
  sys_exit = 0x18,
  sys_exit_extended = 0x20,
  sys_elapsed = 0x30,
  sys_tickfreq = 0x31,
};

constexpr std::size_t kMaxOpenFiles = 256;
/// The magic number, then: SYS_EXIT_EXTENDED exists, and so does a separate error stream.
constexpr std::string_view kFeatures = "SHFB\x03";

}  // namespace

Semihosting::Semihosting(Config config, Processor& processor)
    : config_(std::move(config)), processor_(processor), host_(config_.directory) {
  // C libraries use the standard descriptors without opening them.
  files_ = {{STDIN_FILENO, {File::input}},
            {STDOUT_FILENO, {File::output}},
            {STDERR_FILENO, {File::error}}};
}

Semihosting::~Semihosting() {
  for (const auto& [handle, file] : files_) {
    if (file.kind == File::host) {
      ::close(file.descriptor);
    }
  }
}

void Semihosting::call() {
  std::int64_t result = -1;
  try {
    result = perform(static_cast<std::uint32_t>(processor_.registers().x(0)));
    error_number_ = result == -1 ? errno : error_number_;
  } catch (const Failure& failure) {
    error_number_ = failure.number;
  }
  processor_.registers().set_x(0, result);
}

std::int64_t Semihosting::perform(std::uint32_t operation) {
  const Picoseconds time = processor_.timeline().time();
  switch (operation) {
    case sys_writec: {
      std::uint8_t byte = 0;
      access(parameter(), &byte, 1, Operation::load);
      write_some({File::output}, {&byte, 1});
      return 0;
    }
    case sys_write0:
      return write_string();
    case sys_readc: {
      File console{File::input};
      std::uint8_t byte = 0;
      return read_some(console, {&byte, 1}) == 1 ? byte : throw Failure{0};
    }
    case sys_iserror:
      return static_cast<std::int64_t>(argument(0)) < 0 ? 1 : 0;
    case sys_clock:
      processor_.timeline().read_clock();
      return static_cast<std::int64_t>(time / (10 * kMillisecond));
    case sys_time:
      return static_cast<std::int64_t>(time / kSecond);
    case sys_elapsed: {
      processor_.timeline().read_clock();
      std::uint64_t ticks = time / kNanosecond;
      access(parameter(), &ticks, sizeof ticks, Operation::store);
      return 0;
    }
    case sys_tickfreq:
      return kSecond / kNanosecond;
    case sys_errno:
      return error_number_;
    case sys_get_cmdline:
      return command_line();
    case sys_heapinfo:
      return heap_info();
    case sys_exit:
    case sys_exit_extended:
      return exit();
    default:
      return perform_on_file(operation);
  }
}

std::int64_t Semihosting::perform_on_file(std::uint32_t operation) {
  switch (operation) {
    case sys_open:
      return open();
    case sys_close:
      return close();
    case sys_write:
    case sys_read:
      return transfer(operation == sys_write);
    case sys_istty:
      return file_argument().kind <= File::error ? 1 : 0;
    case sys_seek:
      return seek();
    case sys_flen:
      return length();
    case sys_tmpnam:
      return put_string(argument(0), argument(2),
                        fmt::format("edgevp-{:02x}.tmp", argument(1) % 256));
    case sys_remove:
      return host_.remove(path_argument(0, 1));
    case sys_rename:
      return host_.rename(path_argument(0, 1), path_argument(2, 3));
    default:
      processor_.warn("semihosting",
                      fmt::format("semihosting operation {:#x} is not supported", operation));
      throw Failure{ENOSYS};
  }
}

std::int64_t Semihosting::open() {
  // The modes of fopen: r, r+, w, w+, a, a+, each followed by its binary twin.
  constexpr int kFlags[] = {O_RDONLY,
                            O_RDWR,
                            O_WRONLY | O_CREAT | O_TRUNC,
                            O_RDWR | O_CREAT | O_TRUNC,
                            O_WRONLY | O_CREAT | O_APPEND,
                            O_RDWR | O_CREAT | O_APPEND};
  const std::string name = path_argument(0, 2);
  const std::uint64_t mode = argument(1) / 2;
  if (mode >= std::size(kFlags)) {
    throw Failure{EINVAL};
  }
  if (owner_->files_.size() >= kMaxOpenFiles) {
    throw Failure{EMFILE};
  }

  File file{File::host};
  if (name == ":tt") {
    file.kind = static_cast<File::Kind>(mode / 2);
  } else if (name == ":semihosting-features") {
    file.kind = mode == 0 ? File::features : throw Failure{EACCES};
  } else {
    if (config_.on_open) {
      const int use = kFlags[mode] & O_ACCMODE;
      config_.on_open(name, use != O_WRONLY && (kFlags[mode] & O_TRUNC) == 0, use != O_RDONLY);
    }
    if (file.descriptor = host_.open(name, kFlags[mode]); file.descriptor < 0) {
      return -1;
    }
  }
  std::uint64_t handle = STDERR_FILENO + 1;
  while (!owner_->files_.emplace(handle, file).second) {
    ++handle;
  }
  return static_cast<std::int64_t>(handle);
}

std::int64_t Semihosting::close() {
  const File file = file_argument();
  owner_->files_.erase(argument(0));
  return file.kind == File::host ? ::close(file.descriptor) : 0;
}

/// Returns the number of bytes that were not transferred, which is also how it reports an error.
std::int64_t Semihosting::transfer(bool is_write) {
  std::uint64_t address = argument(1);
  std::uint64_t left = argument(2);
  std::array<std::uint8_t, kPageBytes> buffer{};
  try {
    File& file = file_argument();
    while (left != 0) {
      const auto part = std::span(buffer).first(std::min(left, kPageBytes - page_offset(address)));
      if (is_write) {
        access(address, part.data(), part.size(), Operation::load);
      }
      const std::size_t done = is_write ? write_some(file, part) : read_some(file, part);
      if (!is_write) {
        access(address, part.data(), done, Operation::store);
      }
      address += done;
      left -= done;
      if (done < part.size() || (file.kind == File::input && part.back() == '\n')) {
        break;
      }
    }
  } catch (const Failure& failure) {
    error_number_ = failure.number;
  }
  return static_cast<std::int64_t>(left);
}

std::size_t Semihosting::read_some(File& file, std::span<std::uint8_t> data) const {
  if (file.kind == File::host) {
    const ssize_t done = ::read(file.descriptor, data.data(), data.size());
    return done >= 0 ? done : throw Failure{errno};
  }
  if (file.kind == File::features) {
    const std::size_t done = kFeatures.copy(reinterpret_cast<char*>(data.data()), data.size(),
                                            std::min(file.position, kFeatures.size()));
    file.position += done;
    return done;
  }
  if (file.kind != File::input) {
    throw Failure{EBADF};
  }
  // A line at a time, however the host delivers it, so that a run repeats exactly.
  std::size_t done = 0;
  while (config_.read && done < data.size() && (done == 0 || data[done - 1] != '\n')) {
    const std::optional<std::uint8_t> byte = config_.read();
    if (!byte) {
      break;
    }
    data[done++] = *byte;
  }
  return done;
}

std::size_t Semihosting::write_some(const File& file, std::span<const std::uint8_t> data) const {
  if (file.kind == File::host) {
    const ssize_t done = ::write(file.descriptor, data.data(), data.size());
    return done >= 0 ? done : throw Failure{errno};
  }
  if (file.kind != File::output && file.kind != File::error) {
    throw Failure{EBADF};
  }
  const auto& write =
      file.kind == File::error && config_.write_error ? config_.write_error : config_.write;
  if (write) {
    write({reinterpret_cast<const char*>(data.data()), data.size()});
  }
  return data.size();
}

std::int64_t Semihosting::seek() {
  File& file = file_argument();
  file.position = argument(1);
  if (file.kind == File::host) {
    return lseek(file.descriptor, static_cast<off_t>(file.position), SEEK_SET) < 0 ? -1 : 0;
  }
  return file.kind == File::features ? 0 : throw Failure{ESPIPE};
}

std::int64_t Semihosting::length() {
  const File& file = file_argument();
  if (file.kind == File::host) {
    struct stat status {};
    return fstat(file.descriptor, &status) == 0 ? status.st_size : -1;
  }
  return file.kind == File::features ? std::ssize(kFeatures) : 0;
}

std::int64_t Semihosting::write_string() {
  constexpr std::size_t kLongestString = 1 << 20;
  std::basic_string<std::uint8_t> text;
  for (std::uint8_t byte = 0; text.size() < kLongestString; text.push_back(byte)) {
    access(parameter() + text.size(), &byte, 1, Operation::load);
    if (byte == 0) {
      break;
    }
  }
  write_some({File::output}, text);
  return 0;
}

std::int64_t Semihosting::put_string(std::uint64_t address, std::uint64_t capacity,
                                     std::string text) {
  if (text.size() >= capacity) {
    throw Failure{E2BIG};
  }
  access(address, text.data(), text.size() + 1, Operation::store);
  return 0;
}

std::int64_t Semihosting::command_line() {
  std::uint64_t size = config_.command_line.size();
  if (size >= argument(1)) {
    processor_.warn("semihosting",
                    fmt::format("the firmware has room for {} bytes of arguments, and they need {}",
                                argument(1), size + 1));
  }
  put_string(argument(0), argument(1), config_.command_line);
  access(parameter() + sizeof size, &size, sizeof size, Operation::store);
  return 0;
}

std::int64_t Semihosting::heap_info() {
  const auto [start, end] = owner_->free_memory;
  std::array block = {start, end, end, start};
  access(argument(0), block.data(), sizeof block, Operation::store);
  return 0;
}

std::int64_t Semihosting::exit() {
  constexpr std::uint64_t kApplicationExit = 0x2'0026;
  processor_.exit(argument(0) == kApplicationExit ? static_cast<int>(argument(1)) : 1);
  return 0;
}

void Semihosting::access(std::uint64_t address, void* data, std::size_t bytes,
                         Operation operation) {
  const Outcome abort = processor_.access({.address = address,
                                           .data = {static_cast<std::uint8_t*>(data), bytes},
                                           .operation = operation,
                                           .logged = false});
  if (abort) {
    processor_.warn("semihosting", "a semihosting call failed with a " + describe(*abort));
    throw Failure{EFAULT};
  }
}

std::uint64_t Semihosting::parameter() const {
  return processor_.registers().x(1);
}

std::uint64_t Semihosting::argument(unsigned index) {
  std::uint64_t value = 0;
  access(parameter() + index * sizeof value, &value, sizeof value, Operation::load);
  return value;
}

std::string Semihosting::path_argument(unsigned index, unsigned length_index) {
  const std::uint64_t size = argument(length_index);
  if (size >= PATH_MAX) {
    throw Failure{ENAMETOOLONG};
  }
  std::string name(size, '\0');
  access(argument(index), name.data(), size, Operation::load);
  if (!host_.contains(name)) {
    processor_.warn("semihosting", fmt::format("the firmware may not use '{}', which is outside {}",
                                               name, host_.root().string()));
    throw Failure{EACCES};
  }
  return name;
}

Semihosting::File& Semihosting::file_argument() {
  const auto found = owner_->files_.find(argument(0));
  return found != owner_->files_.end() ? found->second : throw Failure{EBADF};
}

}  // namespace edgevp::cpu

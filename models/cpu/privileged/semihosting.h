#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "models/cpu/privileged/host_files.h"
#include "models/cpu/privileged/processor.h"

namespace edgevp::cpu {

/// Arm semihosting, version 2, behind `HLT #0xF000`: a console, arguments, files, clocks and an
/// exit status. It reaches memory as the calling code would, through the MMU and the bus's security
/// checks. Its clocks show simulated time. SYS_SYSTEM is refused.
class Semihosting {
 public:
  struct Config {
    std::string command_line;
    std::filesystem::path directory = ".";
    std::function<void(std::string_view text)> write;
    /// The console's next byte, or nothing at the end of its input.
    std::function<std::optional<std::uint8_t>()> read;
    /// Standard error. Without it, that goes to `write`.
    std::function<void(std::string_view text)> write_error;
    /// Told of each file that the firmware tries to open, and whether it may read or change it.
    std::function<void(const std::filesystem::path& file, bool reads, bool writes)> on_open;
  };

  /// What SYS_HEAPINFO offers, for a heap from its start and a stack from its end. Zero is unknown.
  struct FreeMemory {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
  };

  FreeMemory free_memory;

  Semihosting(Config config, Processor& processor);
  ~Semihosting();
  Semihosting(const Semihosting&) = delete;
  Semihosting& operator=(const Semihosting&) = delete;

  /// Uses the open files and the free memory of another core's.
  void share(Semihosting& owner) { owner_ = &owner; }

  /// Performs the operation in W0 on the parameter in X1, and leaves its result in X0.
  void call();

 private:
  struct File {
    enum Kind : std::uint8_t { input, output, error, features, host } kind;
    int descriptor = -1;
    std::uint64_t position = 0;  ///< In the feature list.
  };

  /// Ends a call, which returns -1 and leaves `number` for SYS_ERRNO.
  struct Failure {
    int number;
  };

  std::int64_t perform(std::uint32_t operation);
  std::int64_t perform_on_file(std::uint32_t operation);
  std::int64_t open();
  std::int64_t close();
  std::int64_t transfer(bool is_write);
  std::size_t read_some(File& file, std::span<std::uint8_t> data) const;
  std::size_t write_some(const File& file, std::span<const std::uint8_t> data) const;
  std::int64_t seek();
  std::int64_t length();
  std::int64_t write_string();
  std::int64_t put_string(std::uint64_t address, std::uint64_t capacity, std::string text);
  std::int64_t command_line();
  std::int64_t heap_info();
  std::int64_t exit();

  void access(std::uint64_t address, void* data, std::size_t bytes, Operation operation);
  std::uint64_t parameter() const;
  std::uint64_t argument(unsigned index);
  std::string path_argument(unsigned index, unsigned length_index);
  File& file_argument();

  Config config_;
  Processor& processor_;
  Semihosting* owner_ = this;
  HostFiles host_;
  std::map<std::uint64_t, File> files_;
  int error_number_ = 0;
};

}  // namespace edgevp::cpu

/// Builds kernels with the SDK's compiler and runs them on a bank alone.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "models/pim/bank.h"
#include "sw/devices/pim/kernel_file.h"

namespace edgevp::pim {

using KernelFile = std::vector<uint8_t>;

/// These throw with the compiler's messages. The text may use all of the SDK without including it.
KernelFile build_kernel(const std::filesystem::path& source, std::vector<std::string> flags = {});
KernelFile build_kernel_text(const std::string& text, std::vector<std::string> flags = {});

/// A bank with a kernel loaded.
class KernelRunner {
 public:
  static constexpr const char* kMramHeap = "__sys_used_mram_end";

  explicit KernelRunner(KernelFile file, const Bank::Config& config = {});

  template <typename T>
  void write(const char* variable, const std::vector<T>& values, uint32_t offset = 0) {
    bank.write(address_of(variable) + offset,
               {reinterpret_cast<const uint8_t*>(values.data()), values.size() * sizeof(T)});
  }

  template <typename T>
  std::vector<T> read(const char* variable, size_t count, uint32_t offset = 0) const {
    std::vector<T> values(count);
    bank.read(address_of(variable) + offset,
              {reinterpret_cast<uint8_t*>(values.data()), count * sizeof(T)});
    return values;
  }

  /// Runs to the end, and returns the fault in words, or nothing.
  std::string run();

  Bank bank;

 private:
  uint32_t address_of(const char* variable) const;

  KernelFile file_;
};

}  // namespace edgevp::pim

// The PIM banks. Buffers need no alignment, and their cache maintenance is done here.
//
//   pim::Banks banks;
//   pim::allocate(16, banks).check();
//   const pim::Kernel kernel(EDGEVP_EMBEDDED_KERNEL(search));
//   banks.load(kernel).check();
//   banks.scatter(kernel.mram_heap(), slices, slice_bytes, slice_bytes).check();
//   banks.run().check();
//   banks.gather(kernel.variable("results"), results, result_bytes, result_bytes).check();
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "sw/devices/pim/kernel_file.h"
#include "sw/devices/pim/registers.h"

/// The bytes of the kernel that the build's dpu_kernel(name ... EMBED_IN ...) put into this
/// program. Assembly names the symbols, so that this works inside any namespace.
#define EDGEVP_EMBEDDED_KERNEL(name)                                                          \
  [] {                                                                                        \
    const std::uint8_t* begin = nullptr;                                                      \
    const std::uint8_t* end = nullptr;                                                        \
    asm("adrp %0, " #name "_kernel_begin; add %0, %0, :lo12:" #name "_kernel_begin"           \
        : "=r"(begin));                                                                       \
    asm("adrp %0, " #name "_kernel_end; add %0, %0, :lo12:" #name "_kernel_end" : "=r"(end)); \
    return std::span(begin, end);                                                             \
  }()

namespace edgevp::drivers::pim {

enum class Error : std::uint8_t {
  none,
  allocation,
  bad_kernel,
  no_kernel,
  unknown_variable,
  beyond_variable,
  misaligned,
  bad_buffer,
  fault,
};

struct [[nodiscard]] Result {
  Error error = Error::none;
  const char* message = "";  ///< Names the sizes and limits. The next failure overwrites it.

  explicit operator bool() const { return error == Error::none; }
  /// Ends the run with the message, unless all went well.
  void check() const;
};

/// A place in each bank's WRAM or MRAM.
struct Variable {
  const char* name = "";
  bool exists = false;
  std::uint32_t address = 0;
  std::uint32_t bytes = 0;
  std::uint64_t offset = 0;  ///< Where in it a transfer starts.

  Variable operator+(std::uint64_t more) const {
    return {name, exists, address, bytes, offset + more};
  }
};

/// A view of a kernel's ELF file. Looking a name up searches all its symbols: keep the result.
class Kernel {
 public:
  static constexpr const char* kMramHeapName = "__sys_used_mram_end";

  Kernel() = default;
  explicit Kernel(std::span<const std::uint8_t> file) : image_(file) {}

  const abi::pim::KernelImage& image() const { return image_; }

  /// If there is none, a transfer to it fails and says so.
  Variable variable(const char* name) const;
  /// The MRAM that follows the kernel's variables: DPU_MRAM_HEAP_POINTER.
  Variable mram_heap() const { return variable(kMramHeapName); }

 private:
  abi::pim::KernelImage image_;
};

enum class OnFault : std::uint8_t {
  end_run,  ///< The simulation ends, and names bank, tasklet and function.
  report,   ///< The same becomes a warning, and wait() fails.
};

/// A range of banks. A transfer moves the same number of bytes for each, a multiple of 4 for WRAM
/// and of 8 for MRAM, as is its offset. It first waits for the banks to stop.
class Banks {
 public:
  Banks() = default;
  Banks(std::uint32_t first, std::uint32_t count) : first_(first), count_(count) {}

  std::uint32_t first() const { return first_; }
  std::uint32_t size() const { return count_; }
  /// `count` of these, from the one at `index`.
  Banks subset(std::uint32_t index, std::uint32_t count = 1) const {
    return {first_ + index, count};
  }

  Result load(const Kernel& kernel) const;

  Result broadcast(const Variable& to, const void* from, std::size_t bytes) const;
  /// Bank i has the buffer that starts i * stride bytes into the host's.
  Result scatter(const Variable& to, const void* from, std::size_t stride, std::size_t bytes) const;
  Result gather(const Variable& from, void* to, std::size_t stride, std::size_t bytes) const;
  /// Bank i has buffers[i], or is left out if that is null.
  Result scatter(const Variable& to, const void* const* buffers, std::size_t bytes) const;
  Result gather(const Variable& from, void* const* buffers, std::size_t bytes) const;

  Result launch(OnFault on_fault = OnFault::end_run) const;
  bool is_running() const;
  /// Sleeps until all have ended. Fails if one faulted.
  Result wait() const;
  /// Launches and waits.
  Result run(OnFault on_fault = OnFault::end_run) const;

  /// What the first bank printed in its last run. What nobody reads is shown when the run ends.
  std::string log() const;
  /// How long that run took.
  std::uint64_t cycles() const;

 private:
  void select() const;
  void await_stop() const;
  Result command(abi::pim::Command command, const void* host, std::size_t bytes) const;
  Result transfer(abi::pim::Command command, const Variable& variable, const void* host,
                  std::size_t bytes) const;

  friend void release(const Banks& banks);

  std::uint32_t first_ = 0;
  std::uint32_t count_ = 0;
};

/// How many banks the board has, and the most that allocate() can now give.
std::uint32_t bank_count();
std::uint32_t available_banks();

Result allocate(std::uint32_t count, Banks& banks);
/// The banks lose their kernel and their memory.
void release(const Banks& banks);

/// A Result whose message is formatted as by printf.
[[gnu::format(printf, 2, 3)]] Result failure(Error error, const char* format, ...);

}  // namespace edgevp::drivers::pim

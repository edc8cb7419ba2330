#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "sw/abi/memory_map.h"

namespace edgevp::soc {

class Platform;

/// A flattened device tree, through which an operating system learns of the board.
class DeviceTree {
 public:
  static constexpr std::uint64_t kMaxBytes = 2 * abi::kMiB;  ///< As much as Linux takes.

  /// Each setter replaces one property.
  class Node {
   public:
    Node(DeviceTree& tree, std::string path) : tree_(tree), path_(std::move(path)) {}

    const std::string& path() const { return path_; }
    Node& text(const char* name, const std::vector<std::string>& values);
    Node& cells(const char* name, const std::vector<std::uint32_t>& values = {});
    /// Two cells for each value.
    Node& wide_cells(const char* name, const std::vector<std::uint64_t>& values);
    /// Hides it from the normal world.
    Node& secure_only();
    /// The number by which other nodes refer to it.
    std::uint32_t phandle();

   private:
    Node& set(const char* name, std::string_view bytes);

    DeviceTree& tree_;
    std::string path_;
  };

  /// What differs with the software that is booted.
  struct Options {
    bool has_psci = true;  ///< Our firmware is at EL3. Any other adds the nodes for its own.
    bool boot_flash_is_secure = true;
  };

  /// The memories, and what each device's descriptor adds.
  DeviceTree(const Platform& platform, const Options& options);
  /// A user's tree. Throws InputError if it is broken, or has memory that the board lacks.
  DeviceTree(const Platform& platform, const std::filesystem::path& file);

  const Options& options() const { return options_; }

  /// The node at `path`, which is added if only its parent exists.
  Node node(const std::string& path);
  /// Adds `/NAME@BASE` with its registers and its interrupts, which are given as GIC IDs.
  Node add_device(std::string_view name, const std::vector<std::string>& compatible,
                  const std::vector<abi::Region>& regions,
                  const std::vector<unsigned>& interrupts = {});
  /// The same for a device that a program drives through UIO. Its second map is `buffers`.
  Node add_accelerator(const std::string& name, abi::Region registers,
                       const std::vector<unsigned>& interrupts = {});
  /// The top of DRAM, which the kernel leaves to programs for the accelerators' data.
  abi::Region buffers() const;

  std::string blob() const;

 private:
  void check(int result) const;
  void check_memory() const;

  std::string name_ = "the device tree";
  Options options_;
  abi::Region dram_;
  std::string bytes_ = std::string(kMaxBytes, '\0');
};

}  // namespace edgevp::soc

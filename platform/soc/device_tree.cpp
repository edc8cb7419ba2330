#include "platform/soc/device_tree.h"

#include <fmt/core.h>
#include <libfdt.h>

#include <algorithm>

#include "models/common/error.h"
#include "platform/host/files.h"
#include "platform/host/units.h"
#include "platform/soc/fabric.h"
#include "platform/soc/platform.h"
#include "sw/abi/gic.h"

namespace edgevp::soc {

DeviceTree::Node& DeviceTree::Node::set(const char* name, std::string_view bytes) {
  void* const tree = tree_.bytes_.data();
  tree_.check(fdt_setprop(tree, fdt_path_offset(tree, path_.c_str()), name, bytes.data(),
                          static_cast<int>(std::min<std::size_t>(bytes.size(), kMaxBytes))));
  return *this;
}

DeviceTree::Node& DeviceTree::Node::text(const char* name, const std::vector<std::string>& values) {
  std::string bytes;
  for (const std::string& value : values) {
    bytes += value + '\0';
  }
  return set(name, bytes);
}

DeviceTree::Node& DeviceTree::Node::cells(const char* name,
                                          const std::vector<std::uint32_t>& values) {
  std::string bytes(values.size() * sizeof(fdt32_t), '\0');
  for (std::size_t index = 0; index < values.size(); ++index) {
    fdt32_st(&bytes[index * sizeof(fdt32_t)], values[index]);
  }
  return set(name, bytes);
}

DeviceTree::Node& DeviceTree::Node::wide_cells(const char* name,
                                               const std::vector<std::uint64_t>& values) {
  std::vector<std::uint32_t> halves;
  for (const std::uint64_t value : values) {
    halves.push_back(value >> 32);
    halves.push_back(value);
  }
  return cells(name, halves);
}

DeviceTree::Node& DeviceTree::Node::secure_only() {
  return text("status", {"disabled"}).text("secure-status", {"okay"});
}

std::uint32_t DeviceTree::Node::phandle() {
  const void* const tree = tree_.bytes_.data();
  std::uint32_t number = fdt_get_phandle(tree, fdt_path_offset(tree, path_.c_str()));
  if (number == 0) {
    tree_.check(fdt_generate_phandle(tree, &number));
    cells("phandle", {number});
  }
  return number;
}

DeviceTree::DeviceTree(const Platform& platform, const Options& options)
    : options_(options), dram_{abi::map::kDram.base, platform.fabric().dram.size} {
  check(fdt_create_empty_tree(bytes_.data(), kMaxBytes));
  node("/").text("model", {"edgevp"}).text("compatible", {"edgevp,board"});
  for (const char* parent : {"/", "/reserved-memory"}) {
    node(parent).cells("#address-cells", {2}).cells("#size-cells", {2});
  }
  node("/reserved-memory").cells("ranges");
  add_device("reserved-memory/buffers", {}, {buffers()}).cells("no-map");
  add_device("memory", {}, {dram_}).text("device_type", {"memory"});
  add_device("secure-ram", {}, {{abi::map::kSecureRam.base, platform.fabric().secure_ram.size}})
      .secure_only();
  for (const auto& device : platform.subsystems()) {
    device->add_nodes(*this);
  }
}

DeviceTree::DeviceTree(const Platform& platform, const std::filesystem::path& file)
    : name_(file), dram_{abi::map::kDram.base, platform.fabric().dram.size} {
  std::string stored = host::read_file(file, kMaxBytes);
  const std::size_t size = stored.size();
  stored.resize(std::max(size, sizeof(fdt_header)));
  if (fdt_magic(stored.data()) != FDT_MAGIC) {
    throw InputError("{} is no flattened device tree; compile a source with `dtc -O dtb`", name_);
  }
  check(fdt_check_full(stored.data(), size));
  check(fdt_open_into(stored.data(), bytes_.data(), kMaxBytes));
  check_memory();
}

void DeviceTree::check(int result) const {
  if (result == -FDT_ERR_NOSPACE) {
    throw InputError("{} outgrows the {} that a device tree may take", name_,
                     host::show_bytes(kMaxBytes));
  }
  if (result < 0) {
    throw InputError("{} is a broken device tree ({})", name_, fdt_strerror(result));
  }
}

void DeviceTree::check_memory() const {
  const void* const tree = bytes_.data();
  const int address_cells = fdt_address_cells(tree, 0);
  const int size_cells = fdt_size_cells(tree, 0);
  check(std::min(address_cells, size_cells));
  bool has_memory = false;
  for (int offset = fdt_first_subnode(tree, 0); offset >= 0;
       offset = fdt_next_subnode(tree, offset)) {
    if (fdt_stringlist_search(tree, offset, "device_type", "memory") < 0 ||
        fdt_stringlist_search(tree, offset, "status", "disabled") >= 0) {
      continue;
    }
    int bytes = 0;
    const auto* cell = static_cast<const fdt32_t*>(fdt_getprop(tree, offset, "reg", &bytes));
    const auto take = [&cell](int count) {
      std::uint64_t value = 0;
      for (; count > 0; --count) {
        value = value << 32 | fdt32_ld(cell++);
      }
      return value;
    };
    for (int left = bytes / 4 / (address_cells + size_cells); left > 0; --left) {
      const abi::Region bank{take(address_cells), take(size_cells)};
      if (!dram_.contains(bank.base, bank.size)) {
        throw InputError("{} has {} of memory at {:#x}, but DRAM has {} at {:#x} (dram.size)",
                         name_, host::show_bytes(bank.size), bank.base,
                         host::show_bytes(dram_.size), dram_.base);
      }
      has_memory = true;
    }
  }
  if (!has_memory) {
    throw InputError(
        "{} has no memory node; `edgevp describe --dtb FILE` writes a tree to start from", name_);
  }
}

DeviceTree::Node DeviceTree::node(const std::string& path) {
  void* const tree = bytes_.data();
  if (fdt_path_offset(tree, path.c_str()) < 0) {
    const std::size_t name = path.rfind('/') + 1;
    check(fdt_add_subnode(tree, fdt_path_offset(tree, path.substr(0, name).c_str()), &path[name]));
  }
  return {*this, path};
}

DeviceTree::Node DeviceTree::add_device(std::string_view name,
                                        const std::vector<std::string>& compatible,
                                        const std::vector<abi::Region>& regions,
                                        const std::vector<unsigned>& interrupts) {
  constexpr std::uint32_t kShared = 0;
  constexpr std::uint32_t kLevelHigh = 4;
  Node device = node(fmt::format("/{}@{:x}", name, regions.at(0).base));
  std::vector<std::uint32_t> lines;
  for (const unsigned id : interrupts) {
    lines.insert(lines.end(), {kShared, id - abi::gic::kFirstShared, kLevelHigh});
  }
  if (!lines.empty()) {
    device.cells("interrupts", lines);
  }
  std::vector<std::uint64_t> windows;
  for (const abi::Region& region : regions) {
    windows.insert(windows.end(), {region.base, region.size});
  }
  device.wide_cells("reg", windows);
  return compatible.empty() ? device : device.text("compatible", compatible);
}

DeviceTree::Node DeviceTree::add_accelerator(const std::string& name, abi::Region registers,
                                             const std::vector<unsigned>& interrupts) {
  return add_device(name, {"edgevp," + name, "generic-uio"}, {registers, buffers()}, interrupts)
      .text("reg-names", {"registers", "buffers"});
}

abi::Region DeviceTree::buffers() const {
  constexpr std::uint64_t kPartOfDram = 16;
  const std::uint64_t bytes = dram_.size / kPartOfDram;
  return {dram_.end() - bytes, bytes};
}

std::string DeviceTree::blob() const {
  std::string packed = bytes_;
  check(fdt_pack(packed.data()));
  packed.resize(fdt_totalsize(packed.data()));
  return packed;
}

}  // namespace edgevp::soc

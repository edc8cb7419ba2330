#include "platform/jobs/boot/boot.h"

#include <algorithm>
#include <cstring>

#include "models/common/error.h"
#include "models/flash/flash.h"
#include "platform/formats/executables/boot_image.h"
#include "platform/host/files.h"
#include "platform/host/install.h"
#include "platform/host/units.h"
#include "platform/jobs/boot/panic_watch.h"
#include "platform/jobs/simulation.h"
#include "platform/soc/device_tree.h"
#include "platform/soc/fabric.h"
#include "sw/abi/psci.h"

namespace edgevp::jobs {
namespace {

/// Where firmware for QEMU's `virt` machine looks for it.
constexpr std::uint64_t kTreeAddress = abi::map::kDram.base;

/// Puts the device tree at the start of DRAM, and the kernel and the initrd after it.
class BootLoader {
 public:
  BootLoader(Simulation& simulation, const BootRequest& request)
      : simulation_(simulation), request_(request), setup_(request.setup) {
    setup_.is_operating_system = true;
    for (const auto& input : {request.kernel, request.initrd, request.bios, request.device_tree}) {
      if (!input.empty()) {
        simulation.spare(input);
      }
    }
  }

  void load_kernel() {
    const std::uint64_t dram_bytes = simulation_.platform().fabric().dram.size;
    const formats::KernelImage kernel = formats::read_kernel_image(request_.kernel, dram_bytes);
    soc::DeviceTree tree = make_tree(true);
    const std::uint64_t entry = kTreeAddress + soc::DeviceTree::kMaxBytes + kernel.offset;
    start_above_psci(entry);
    const std::uint64_t limit =
        request_.device_tree.empty() ? tree.buffers().base : tree.buffers().end();
    place({request_.kernel, entry, kernel.memory_bytes}, kernel.bytes, limit);

    if (!request_.initrd.empty()) {
      constexpr std::uint64_t kAlignment = formats::KernelImage::kAlignment;
      const std::string initrd = host::read_file(request_.initrd, dram_bytes);
      if (initrd.empty()) {
        throw InputError("{} is empty", request_.initrd.string());
      }
      const std::uint64_t start =
          (entry + kernel.memory_bytes + kAlignment - 1) / kAlignment * kAlignment;
      place({request_.initrd, start, initrd.size()}, initrd, limit);
      tree.node("/chosen")
          .wide_cells("linux,initrd-start", {start})
          .wide_cells("linux,initrd-end", {start + initrd.size()});
    }
    if (request_.command_line) {
      tree.node("/chosen").text("bootargs", {*request_.command_line});
    }
    finish(tree);
  }

  void load_bios() {
    const formats::FlashImage image =
        formats::read_flash_image(request_.bios, abi::map::kBootFlash.size);
    const bool has_psci = request_.bios_level.value_or(image.is_u_boot ? 1 : 3) == 1;
    setup_.boot_flash_is_secure = !has_psci;
    const soc::DeviceTree tree = make_tree(has_psci);
    if (has_psci) {
      start_above_psci(abi::map::kBootFlash.base);
    } else {
      simulation_.boot_from_flash(setup_);
    }
    auto* const bank = simulation_.board().find<flash::Flash>("boot_flash");
    if (bank == nullptr) {
      throw InputError("this board has no boot flash for --bios");
    }
    std::ranges::copy(image.bytes, bank->bytes().begin());
    finish(tree);
  }

 private:
  soc::DeviceTree make_tree(bool has_psci) const {
    if (!request_.device_tree.empty()) {
      return {simulation_.platform(), request_.device_tree};
    }
    return {simulation_.platform(),
            soc::DeviceTree::Options{has_psci, setup_.boot_flash_is_secure}};
  }

  void start_above_psci(std::uint64_t entry) {
    simulation_.boot(host::share_dir() / "firmware/psci.elf", setup_, false);
    occupants_ = simulation_.segments();
    const abi::psci::BootBlock block{.entry = entry, .device_tree = kTreeAddress};
    const std::uint64_t address = simulation_.symbols().find(abi::psci::kBootBlockSymbol)->address;
    std::memcpy(simulation_.memory(address, sizeof block, "the boot block").data(), &block,
                sizeof block);
  }

  void place(const Occupant& image, std::string_view contents, std::uint64_t limit) {
    if (image.address + image.bytes > limit) {
      throw InputError(
          "{} does not fit: it takes {} from {:#x}, and the kernel's DRAM ends at {:#x}; raise "
          "dram.size",
          image.name, host::show_bytes(image.bytes), image.address, limit);
    }
    std::ranges::copy(contents, simulation_.memory(image.address, image.bytes, image.name).begin());
    occupants_.push_back(image);
  }

  void finish(const soc::DeviceTree& tree) {
    const std::string blob = tree.blob();
    place({"the device tree", kTreeAddress, blob.size()}, blob, tree.buffers().end());
    load_files(simulation_, request_, occupants_);
  }

  Simulation& simulation_;
  const BootRequest& request_;
  soc::RunSetup setup_;
  std::vector<Occupant> occupants_;
};

}  // namespace

Outcome boot(const BootRequest& request) {
  return simulate(request.simulation, [&](Simulation& simulation) {
    check_folder(request);
    BootLoader loader(simulation, request);
    if (request.bios.empty()) {
      loader.load_kernel();
    } else {
      loader.load_bios();
    }
    soc::Board& board = simulation.board();
    const PanicWatch& watch = board.add<PanicWatch>("panic_watch", board);
    if (Ending ending = simulation.run();
        ending.status == Status::failed && !watch.panic().empty()) {
      ending.message += ", after " + watch.panic();
      simulation.set_ending(ending);
    }
  });
}

}  // namespace edgevp::jobs

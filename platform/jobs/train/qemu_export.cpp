#include "platform/jobs/train/qemu_export.h"

#include <fmt/core.h>

#include "models/common/error.h"
#include "platform/host/files.h"
#include "sw/abi/job.h"
#include "sw/abi/memory_map.h"

namespace edgevp::jobs {

void export_for_qemu(const std::filesystem::path& folder, const std::filesystem::path& firmware,
                     std::span<const std::byte> image, std::uint64_t dram_bytes) {
  namespace fs = std::filesystem;
  const bool holds_export =
      exists(folder / "qemu.sh") &&
      host::read_file(folder / "qemu.sh").starts_with("#!/bin/sh\n# Runs edgevp's training");
  for (const char* file : {"firmware.elf", "memory.bin", "qemu.sh"}) {
    if (!holds_export && exists(folder / file)) {
      throw InputError("--export would overwrite {}; choose another folder",
                       (folder / file).string());
    }
  }
  host::make_folder(folder);
  host::write_file(folder / "firmware.elf", host::read_file(firmware));
  host::write_file(folder / "memory.bin", image);
  host::write_file(folder / "qemu.sh",
                   fmt::format(R"sh(#!/bin/sh
# Runs edgevp's training firmware on QEMU, on the job in memory.bin (job format {}), and prints its
# losses. Arguments go to QEMU.
cd "$(dirname "$0")" || exit
exec qemu-system-aarch64 -M virt,secure=on -cpu cortex-a53 -m {}M -nographic -nic none \
  -semihosting -kernel firmware.elf -device loader,file=memory.bin,addr={:#x},force-raw=on "$@"
)sh",
                               abi::job::kVersion, dram_bytes / abi::kMiB, abi::job::kAddress));
  fs::permissions(folder / "qemu.sh",
                  fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                  fs::perm_options::add);
}

}  // namespace edgevp::jobs

#include "platform/formats/executables/boot_image.h"
#include "platform/soc/device_tree.h"
#include "platform/soc/platform.h"
#include "tests/fuzz/harness.h"

namespace edgevp::fuzz {

void read_input(std::string_view input) {
  constexpr std::uint64_t kMaxBytes = 64 << 20;
  static const soc::Platform platform;
  const std::filesystem::path file = write_file("image", input);
  if (input.starts_with("\xd0\x0d")) {
    require(!soc::DeviceTree(platform, file).blob().empty());
  } else if (input.size() % 2 == 0) {
    const formats::KernelImage kernel = formats::read_kernel_image(file, kMaxBytes);
    require(kernel.bytes.size() <= kernel.memory_bytes && kernel.memory_bytes <= kMaxBytes);
  } else {
    require(formats::read_flash_image(file, kMaxBytes).bytes.size() <= kMaxBytes);
  }
}

}  // namespace edgevp::fuzz

#include "platform/formats/executables/boot_image.h"

#include <algorithm>
#include <cstring>
#include <string_view>

#include "models/common/error.h"
#include "platform/formats/input_file.h"

namespace edgevp::formats {
namespace {

using namespace std::string_view_literals;

struct ImageSignature {
  std::size_t offset;
  std::string_view magic;
  const char* meaning = "";

  bool matches(std::string_view image) const {
    return image.size() >= offset && image.substr(offset).starts_with(magic);
  }
};

constexpr ImageSignature kArm64Kernel{0x38, "ARM\x64"};

constexpr ImageSignature kForeignImages[] = {
    {0x202, "HdrS", "a kernel for x86, not for arm64"},
    {0x24, "\x18\x28\x6f\x01", "a kernel for 32-bit Arm, not for arm64"},
    {0x38, "RSC\x05", "a kernel for RISC-V, not for arm64"},
    {0, "\177ELF", "an ELF file; give it to `edgevp run`, or flatten it with `objcopy -O binary`"},
    {0, "\x27\x05\x19\x56", "a uImage; take the kernel out with `dumpimage`"},
    {0, "\xd0\x0d\xfe\xed", "a device tree or a FIT image"},
    {0, "MZ\0\0zimg"sv, "an EFI application that unpacks a kernel; give the `Image` inside it"},
    {0, "\3757zXZ", "compressed with xz; only gzip is unpacked"},
    {0, "\x28\xb5\x2f\xfd", "compressed with zstd; only gzip is unpacked"},
    {0, "070701", "a cpio archive, which belongs after --initrd"},
};

std::string read_native_image(const std::filesystem::path& path, std::uint64_t max_bytes) {
  std::string image = read_whole_file(path, max_bytes);
  if (image.empty()) {
    throw InputError("{} is empty", path.string());
  }
  for (const ImageSignature& signature : kForeignImages) {
    if (signature.matches(image)) {
      throw InputError("{} is {}", path.string(), signature.meaning);
    }
  }
  return image;
}

template <typename Word = std::uint64_t>
Word image_word(std::string_view image, std::size_t offset) {
  Word word = 0;
  if (image.size() >= sizeof word && offset <= image.size() - sizeof word) {
    std::memcpy(&word, &image[offset], sizeof word);
  }
  return word;
}

/// How far into the file the sections of a kernel's PE header reach; 0 if it has no such header.
std::uint64_t stored_length(std::string_view image) {
  constexpr std::size_t kSectionBytes = 40;
  const std::size_t header = image_word<std::uint32_t>(image, 0x3c);
  if (!image.starts_with("MZ") || !ImageSignature{header, "PE\0\0"sv}.matches(image)) {
    return 0;
  }
  std::size_t section = header + 24 + image_word<std::uint16_t>(image, header + 20);
  std::uint64_t end = 0;
  for (unsigned left = image_word<std::uint16_t>(image, header + 6); left > 0;
       --left, section += kSectionBytes) {
    end = std::max(end, std::uint64_t{image_word<std::uint32_t>(image, section + 16)} +
                            image_word<std::uint32_t>(image, section + 20));
  }
  return end;
}

}  // namespace

KernelImage read_kernel_image(const std::filesystem::path& path, std::uint64_t max_bytes) {
  constexpr std::uint64_t kOffsetBeforeLinux317 = 0x8'0000;
  constexpr std::uint64_t kPagesOf16KiB = 2;
  KernelImage kernel{read_native_image(path, max_bytes)};
  if (!kArm64Kernel.matches(kernel.bytes)) {
    throw InputError(
        "{} is no arm64 kernel: it lacks the `Image` header; other flat binaries go after --bios",
        path.string());
  }
  const std::uint64_t size = image_word(kernel.bytes, 0x10);
  const std::uint64_t flags = image_word(kernel.bytes, 0x18);
  kernel.offset = size == 0 ? kOffsetBeforeLinux317 : image_word(kernel.bytes, 0x08);
  kernel.memory_bytes = std::max<std::uint64_t>(size, kernel.bytes.size());
  if ((flags & 1) != 0 || (flags >> 1 & 3) == kPagesOf16KiB) {
    throw InputError("{} is a {}, which this core cannot run", path.string(),
                     (flags & 1) != 0 ? "big-endian kernel" : "kernel with 16 KiB pages");
  }
  if (kernel.offset > max_bytes || kernel.memory_bytes > max_bytes) {
    throw InputError(
        "{} does not fit: its header asks for {} bytes at offset {}, and DRAM has {} (dram.size)",
        path.string(), kernel.memory_bytes, kernel.offset, max_bytes);
  }
  if (const std::uint64_t length = stored_length(kernel.bytes); length > kernel.bytes.size()) {
    throw InputError("{} is cut short: it has {} of its {} bytes", path.string(),
                     kernel.bytes.size(), length);
  }
  return kernel;
}

FlashImage read_flash_image(const std::filesystem::path& path, std::uint64_t max_bytes) {
  FlashImage image{read_native_image(path, max_bytes)};
  // U-Boot starts with a branch over a table. A first stage that merely carries it does not.
  const bool branches = image_word<std::uint32_t>(image.bytes, 0) >> 26 == 0b000101;
  const bool has_table = image_word(image.bytes, 0x18) <= image_word(image.bytes, 0x20) &&
                         image_word(image.bytes, 0x20) < max_bytes;
  const bool names_u_boot = image.bytes.find("U-Boot 20") != std::string::npos;
  image.is_u_boot = branches && has_table && names_u_boot;
  if (kArm64Kernel.matches(image.bytes) && !names_u_boot) {
    throw InputError("{} is a kernel, which belongs after --kernel", path.string());
  }
  constexpr std::uint32_t kArm32Branch = 0xea;
  if (image_word<std::uint32_t>(image.bytes, 0) >> 24 == kArm32Branch) {
    throw InputError("{} starts with a branch of 32-bit Arm, so it is not for arm64",
                     path.string());
  }
  return image;
}

}  // namespace edgevp::formats

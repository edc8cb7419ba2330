#include "platform/devices/secure/setup.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <utility>

#include "models/common/error.h"
#include "platform/host/console.h"
#include "platform/host/files.h"
#include "sw/devices/secure/abi/secure_world.h"

namespace edgevp::soc {
namespace {

constexpr std::uint64_t kLargestKeyFile = 4096;
constexpr std::uint64_t kLeastNormalDram = 32 * abi::kMiB;

/// The file without byte-order mark, comments, white space, colons and "0x".
std::string key_digits(std::string_view text) {
  if (constexpr std::string_view kMark = "\xef\xbb\xbf"; text.starts_with(kMark)) {
    text.remove_prefix(kMark.size());
  }
  std::string digits;
  bool in_comment = false;
  for (const char character : text) {
    in_comment = character == '#' || (in_comment && character != '\n' && character != '\r');
    if (!in_comment && std::isspace(static_cast<unsigned char>(character)) == 0 &&
        character != ':') {
      digits += character;
    }
  }
  return digits.starts_with("0x") || digits.starts_with("0X") ? digits.substr(2) : digits;
}

}  // namespace

SecureLayout secure_layout(const Parameters& parameters) {
  const auto size_of = [&](std::string_view key) {
    return static_cast<std::uint64_t>(parameters.at(key).number());
  };
  const std::uint64_t heap = size_of("secure.memory");
  const std::uint64_t dram = size_of("dram.size");
  const abi::Region secure_ram{abi::map::kSecureRam.base, size_of("secure_ram.size")};
  if (secure_ram.contains(abi::secure::kHeapAddress, heap)) {
    return {{abi::map::kDram.base, dram}, {abi::secure::kHeapAddress, heap}};
  }
  const std::uint64_t carved = (heap + abi::kMiB - 1) / abi::kMiB * abi::kMiB;
  if (carved + kLeastNormalDram > dram) {
    throw InputError(
        "secure.memory ({}) does not fit in secure RAM, so it is taken from DRAM, and must leave "
        "32MiB of dram.size ({})",
        parameters.at("secure.memory").get(), parameters.at("dram.size").get());
  }
  const abi::Region normal{abi::map::kDram.base, dram - carved};
  return {normal, {normal.end(), heap}};
}

crypto::DeviceKey read_device_key(const std::string& path) {
  if (path.empty()) {
    return {};
  }
  const std::string text = host::read_file(path, kLargestKeyFile);
  crypto::DeviceKey::Material key;
  if (text.size() == key.size()) {
    std::ranges::copy(text, key.begin());
    return crypto::DeviceKey(key);
  }
  const std::string digits = key_digits(text);
  const bool is_hex =
      std::ranges::all_of(digits, [](unsigned char digit) { return std::isxdigit(digit) != 0; });
  if (!is_hex || digits.size() != 2 * key.size()) {
    throw InputError(
        "{} is not a key: it has {}, where a key has 64 hexadecimal digits or 32 raw bytes; make "
        "one with `openssl rand -hex 32`",
        path,
        is_hex ? fmt::format("{} hexadecimal digits", digits.size())
               : fmt::format("{} bytes, not all hexadecimal digits", text.size()));
  }
  for (std::size_t index = 0; index < key.size(); ++index) {
    std::from_chars(&digits[2 * index], &digits[2 * index] + 2, key[index], 16);
  }
  return crypto::DeviceKey(key);
}

void warn_of_development_key(const std::string& path) {
  static bool has_warned = false;
  if (path.empty() && !std::exchange(has_warned, true)) {
    host::warning(
        "sealed weights use the development key, which is public; name a key file with --set "
        "secure.key=FILE");
  }
}

}  // namespace edgevp::soc

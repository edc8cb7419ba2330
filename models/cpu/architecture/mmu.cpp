#include "models/cpu/architecture/mmu.h"

#include <algorithm>

#include "models/cpu/architecture/bits.h"

namespace edgevp::cpu {
namespace {

constexpr unsigned kPhysicalBits = 40;
constexpr std::uint8_t kLastLevel = 3;

/// The fields of TCR and TTBR that apply to one half of the address space.
struct Half {
  bool upper;
  bool disabled;
  bool cacheable;
  unsigned top_bit;
  unsigned input_bits;
  unsigned output_bits;
  unsigned granule_bits;
  std::uint64_t table;
};

Half select_half(const Regime& regime, std::uint64_t address) {
  const bool el3 = regime.exception_level == 3;
  const bool upper = !el3 && is_upper_half(address);
  const std::uint64_t control = upper ? regime.tcr >> 16 : regime.tcr;
  const bool ignore_tag = bit(regime.tcr, el3 ? 20 : 37 + unsigned{upper});
  const auto output_size = el3 ? field(regime.tcr, 18, 16) : field(regime.tcr, 34, 32);
  return {.upper = upper,
          .disabled = !el3 && bit(control, 7),
          .cacheable = field(control, 9, 8) != 0 && bit(regime.sctlr, sctlr::kC),
          .top_bit = ignore_tag ? 55U : 63U,
          .input_bits = 64 - std::clamp<unsigned>(field(control, 5, 0), 16, 39),
          .output_bits = std::min<unsigned>(32 + 4 * output_size, kPhysicalBits),
          .granule_bits = field(control, 15, 14) == (upper ? 3 : 1) ? 16U : 12U,
          .table = (upper ? regime.ttbr1 : regime.ttbr0) & low_bits(48)};
}

MemoryType memory_type(std::uint8_t attributes, bool cache_enabled) {
  if (field(attributes, 7, 4) == 0) {
    return MemoryType::device;
  }
  const auto inner = field(attributes, 3, 0);
  if (!cache_enabled || inner == 0b0100) {
    return MemoryType::non_cacheable;
  }
  return bit(inner, 2) ? MemoryType::write_back : MemoryType::write_through;
}

/// `tables` is the OR of the table descriptors above the leaf, whose top bits restrict it.
void apply_leaf(const Regime& regime, std::uint64_t leaf, std::uint64_t tables, Translation& page) {
  page.mapping.secure = regime.secure && !bit(tables, 63) && !bit(leaf, 5);
  page.attributes = static_cast<std::uint8_t>(regime.mair >> (8 * field(leaf, 4, 2)));
  page.shareability = field(leaf, 9, 8);
  page.global = !bit(leaf, 11);
  page.mapping.type = memory_type(page.attributes, bit(regime.sctlr, sctlr::kC));
  page.mapping.write_allocate = bit(page.attributes, 0);
  page.fetch_type = std::max(MemoryType::non_cacheable,
                             memory_type(page.attributes, bit(regime.sctlr, sctlr::kI)));

  const bool read_only = bit(leaf, 7) || bit(tables, 62);
  page.user = regime.exception_level == 3 || (bit(leaf, 6) && !bit(tables, 61));
  page.readable = regime.exception_level != 0 || page.user;
  page.writable = page.readable && !read_only;
  const bool never_execute = regime.exception_level == 1
                                 ? bit(leaf, 53) || bit(tables, 59) || (page.user && !read_only)
                                 : bit(leaf, 54) || bit(tables, 60);
  page.executable = !never_execute && !(page.writable && bit(regime.sctlr, sctlr::kWxn)) &&
                    !(regime.secure && regime.secure_fetch_only && !page.mapping.secure);
}

std::optional<Fault> walk(const Regime& regime, const Half& half, std::uint64_t address,
                          const DescriptorReader& read, Translation& page) {
  const unsigned stride = half.granule_bits - 3;
  const std::uint8_t first_block_level = half.granule_bits == 12 ? 1 : 2;
  std::uint8_t level = kLastLevel - (half.input_bits - half.granule_bits - 1) / stride;
  unsigned top = half.input_bits;
  std::uint64_t table = half.table;
  std::uint64_t tables = 0;
  if (table >> half.output_bits != 0) {
    return Fault{Fault::address_size};
  }
  for (;; ++level) {
    const unsigned bottom = half.granule_bits + stride * (kLastLevel - level);
    const std::uint64_t entry =
        (table & ~low_bits(top - bottom + 3)) + 8 * field(address, top - 1, bottom);
    page.mapping.walk[page.mapping.walk_length++] = entry;
    std::uint64_t descriptor = 0;
    const Response response = read(entry, regime.secure && !bit(tables, 63), descriptor);
    if (response != Response::okay) {
      return Fault{Fault::external_on_walk, level, response};
    }
    const bool is_block = !bit(descriptor, 1);
    if (!bit(descriptor, 0) || (is_block && (level < first_block_level || level == kLastLevel))) {
      return Fault{Fault::translation, level};
    }
    table = descriptor & low_bits(48) & ~low_bits(half.granule_bits);
    if (table >> half.output_bits != 0) {
      return Fault{Fault::address_size, level};
    }
    if (is_block || level == kLastLevel) {
      page.physical = page_base((table & ~low_bits(bottom)) | (address & low_bits(bottom)));
      page.level = level;
      page.mapping.size_bits = bottom;
      apply_leaf(regime, descriptor, tables, page);
      return bit(descriptor, 10) ? std::nullopt : std::optional(Fault{Fault::access_flag, level});
    }
    tables |= descriptor;
    top = bottom;
  }
}

}  // namespace

bool Regime::has_kernel_of(const Regime& other) const {
  Regime switched = *this;
  switched.ttbr0 = other.ttbr0;
  switched.ttbr1 = (ttbr1 & low_bits(48)) | (other.ttbr1 & ~low_bits(48));
  return exception_level != 3 && switched == other;
}

std::optional<Fault> Translation::check(bool is_write, bool unprivileged) const {
  if ((is_write ? writable : readable) && (user || !unprivileged)) {
    return std::nullopt;
  }
  return Fault{Fault::permission, level};
}

std::optional<Fault> translate(const Regime& regime, std::uint64_t address,
                               const DescriptorReader& read, Translation& result) {
  const Half half = select_half(regime, address);
  result = {};
  if (!bit(regime.sctlr, sctlr::kM)) {
    if (field(address, half.top_bit, kPhysicalBits) != 0) {
      return Fault{Fault::address_size};
    }
    result.physical = page_base(address & low_bits(kPhysicalBits));
    result.mapping.secure = regime.secure;
    if (bit(regime.sctlr, sctlr::kI)) {
      result.fetch_type = MemoryType::write_through;
    }
    return std::nullopt;
  }
  if (half.disabled || field(half.upper ? ~address : address, half.top_bit, half.input_bits) != 0) {
    return Fault{Fault::translation};
  }
  result.mapping.walk_cacheable = half.cacheable;
  return walk(regime, half, address, read, result);
}

}  // namespace edgevp::cpu

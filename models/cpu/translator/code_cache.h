#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <unordered_map>

#include "models/cpu/architecture/bits.h"
#include "models/cpu/translator/address_space.h"
#include "models/cpu/translator/decode.h"

namespace edgevp::cpu {

/// The words of one page, as they were when they were first executed.
struct CodePage {
  static constexpr unsigned kSlots = kPageBytes / kInstructionBytes;
  static constexpr std::uint16_t kUnused = kSlots;

  static unsigned slot_of(std::uint64_t address) {
    return page_offset(address) / kInstructionBytes;
  }

  std::uint64_t address = 0;
  std::uint64_t physical = 0;
  Mapping mapping;
  const std::uint8_t* host = nullptr;
  std::array<std::uint32_t, kSlots> words{};
  std::array<Decoded, kSlots> decoded{};
  std::array<std::uint64_t, kSlots> notes{};
  std::array<std::uint16_t, kSlots> first{};  ///< Where the slot's piece starts, or kUnused.
  /// At a piece's first slot, how many instructions it has: none if the word is not translated.
  std::array<std::uint16_t, kSlots> length{};
};

/// Divides executed code into pieces, each of which the engines translate as a unit.
///
/// Pieces never overlap: a jump into one splits it. So the PC at which an engine stops for a device
/// access tells how many instructions it has executed, which the engine itself does not know.
class CodeCache {
 public:
  static constexpr unsigned kLongestPiece = 256;

  /// Tells the engines to drop their translations of a range.
  using Forget = std::function<void(std::uint64_t address, std::uint64_t bytes)>;

  explicit CodeCache(Forget forget) : forget_(std::move(forget)) {}

  CodePage* find(std::uint64_t address) {
    CodePage* page = recent_[(address >> kPageBits) % recent_.size()];
    return page != nullptr && page->address == page_base(address) ? page : find_slowly(address);
  }

  CodePage& open(std::uint64_t address, const Page& page);

  /// The length of the piece that starts at `slot`, which is made or split off if need be.
  unsigned piece_at(CodePage& page, unsigned slot) {
    return page.first[slot] == slot ? page.length[slot] : make_piece(page, slot);
  }

  /// Floating-point instructions and EL0's cache maintenance may have to trap instead of being
  /// translated. A change drops all code.
  void set_rights(bool fp_enabled, bool privileged);

  /// Drops the pages that `space` no longer maps as it did, or whose code has changed.
  void check_mappings(AddressSpace& space);
  void check_words();

 private:
  static constexpr std::size_t kMaxPages = 2048;

  CodePage* find_slowly(std::uint64_t address);
  unsigned make_piece(CodePage& page, unsigned slot);
  void read_word(CodePage& page, unsigned slot) const;
  void drop_if(const std::function<bool(CodePage&)>& is_stale);

  Forget forget_;
  bool fp_enabled_ = false;
  bool privileged_ = false;
  std::unordered_map<std::uint64_t, std::unique_ptr<CodePage>> pages_;
  std::array<CodePage*, 64> recent_{};
};

}  // namespace edgevp::cpu

#include "models/cpu/translator/code_cache.h"

#include <algorithm>
#include <cstring>

namespace edgevp::cpu {
namespace {

std::uint32_t word_in_memory(const CodePage& page, unsigned slot) {
  std::uint32_t word = 0;
  std::memcpy(&word, page.host + slot * kInstructionBytes, sizeof word);
  return word;
}

void define_piece(CodePage& page, unsigned begin, unsigned end) {
  std::fill(page.first.begin() + begin, page.first.begin() + end, begin);
  page.length[begin] = end - begin;
}

void split_piece(CodePage& page, unsigned slot) {
  const unsigned begin = page.first[slot];
  define_piece(page, slot, begin + page.length[begin]);
  page.length[begin] = slot - begin;
}

void adopt_mapping(CodePage& code, const Page& page) {
  code.physical = page.physical;
  code.mapping = page.mapping;
  code.mapping.type = page.fetch_type;
  code.host = page.host;
}

/// Returns false if the page's code is no longer there to be executed.
bool follow_mapping(CodePage& code, AddressSpace& space) {
  const Page* page = space.find(code.address);
  if (page == nullptr || !page->executable || page->host != code.host) {
    return false;
  }
  adopt_mapping(code, *page);
  return true;
}

/// Words that have not been executed follow memory, so that one comparison clears most pages.
bool has_changed(CodePage& page) {
  if (std::memcmp(page.words.data(), page.host, kPageBytes) == 0) {
    return false;
  }
  for (unsigned slot = 0; slot < CodePage::kSlots; ++slot) {
    const std::uint32_t word = word_in_memory(page, slot);
    if (page.first[slot] != CodePage::kUnused && page.words[slot] != word) {
      return true;
    }
    page.words[slot] = word;
  }
  return false;
}

}  // namespace

CodePage* CodeCache::find_slowly(std::uint64_t address) {
  const Pages& pages = halves_[is_upper_half(address)];
  const auto found = pages.find(page_base(address));
  if (found == pages.end()) {
    return nullptr;
  }
  return recent_[(address >> kPageBits) % recent_.size()] = found->second.get();
}

CodePage& CodeCache::open(std::uint64_t address, const Page& page) {
  Pages& pages = halves_[is_upper_half(address)];
  if (pages.size() >= kMaxPages) {
    drop_all();
  }
  CodePage& code = *(pages[page_base(address)] = std::make_unique<CodePage>());
  code.address = page_base(address);
  code.first.fill(CodePage::kUnused);
  adopt_mapping(code, page);
  return code;
}

unsigned CodeCache::make_piece(CodePage& page, unsigned slot) {
  if (page.first[slot] != CodePage::kUnused) {
    split_piece(page, slot);
    forget_(page.address + slot * kInstructionBytes, kInstructionBytes);
    return page.length[slot];
  }

  const unsigned limit = std::min(slot + kLongestPiece, CodePage::kSlots);
  unsigned end = slot;
  while (end < limit && page.first[end] == CodePage::kUnused) {
    read_word(page, end);
    if (!page.decoded[end].is_translated()) {
      page.first[end] = end;
    } else if (page.decoded[end++].route == Route::branch) {
      break;
    }
  }
  if (end == slot) {
    return 0;
  }
  define_piece(page, slot, end);
  // Splitting at a loop's head now saves translating its body twice.
  const std::int64_t target = end - 1 + branch_distance(page.words[end - 1]);
  if (slot < target && target < end - 1) {
    split_piece(page, target);
  }
  return page.length[slot];
}

void CodeCache::read_word(CodePage& page, unsigned slot) const {
  page.words[slot] = word_in_memory(page, slot);
  Decoded& decoded = page.decoded[slot] = decode(page.words[slot]);
  const bool is_maintenance = decoded.operation > Operation::prefetch;
  if ((decoded.uses_fp && !fp_enabled_) || (is_maintenance && !privileged_)) {
    decoded.route = Route::interpreted;
  }
}

void CodeCache::set_rights(bool fp_enabled, bool privileged) {
  if (fp_enabled != fp_enabled_ || privileged != privileged_) {
    drop_all();
    fp_enabled_ = fp_enabled;
    privileged_ = privileged;
  }
}

template <typename Predicate>
void CodeCache::drop_if(Pages& pages, Predicate is_stale) {
  for (auto page = pages.begin(); page != pages.end();) {
    page = is_stale(*page->second) ? drop(pages, page) : std::next(page);
  }
}

CodeCache::Pages::iterator CodeCache::drop(Pages& pages, Pages::iterator page) {
  forget_(page->first, kPageBytes);
  recent_[(page->first >> kPageBits) % recent_.size()] = nullptr;
  return pages.erase(page);
}

void CodeCache::drop_all() {
  for (Pages& pages : halves_) {
    drop_if(pages, [](CodePage&) { return true; });
  }
}

void CodeCache::check_mappings(AddressSpace& space) {
  for (Pages& pages : halves_) {
    drop_if(pages, [&](CodePage& code) { return !follow_mapping(code, space); });
  }
}

void CodeCache::check_lower_half(AddressSpace& space) {
  drop_if(halves_[0], [&](CodePage& code) { return !follow_mapping(code, space); });
}

void CodeCache::check_mapping(AddressSpace& space, std::uint64_t address) {
  Pages& pages = halves_[is_upper_half(address)];
  if (const auto page = pages.find(page_base(address));
      page != pages.end() && !follow_mapping(*page->second, space)) {
    drop(pages, page);
  }
}

void CodeCache::check_words() {
  for (Pages& pages : halves_) {
    drop_if(pages, has_changed);
  }
}

void CodeCache::check_words(const SuspectCode& suspects) {
  for (Pages& pages : halves_) {
    drop_if(pages,
            [&](CodePage& page) { return suspects.contains(page.physical) && has_changed(page); });
  }
}

}  // namespace edgevp::cpu

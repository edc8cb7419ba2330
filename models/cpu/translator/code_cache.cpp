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

}  // namespace

CodePage* CodeCache::find_slowly(std::uint64_t address) {
  const auto found = pages_.find(page_base(address));
  if (found == pages_.end()) {
    return nullptr;
  }
  return recent_[(address >> kPageBits) % recent_.size()] = found->second.get();
}

CodePage& CodeCache::open(std::uint64_t address, const Page& page) {
  if (pages_.size() >= kMaxPages) {
    drop_if([](CodePage&) { return true; });
  }
  CodePage& code = *(pages_[page_base(address)] = std::make_unique<CodePage>());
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
    drop_if([](CodePage&) { return true; });
    fp_enabled_ = fp_enabled;
    privileged_ = privileged;
  }
}

void CodeCache::check_mappings(AddressSpace& space) {
  drop_if([&](CodePage& code) {
    const Page* page = space.find(code.address);
    if (page == nullptr || !page->executable || page->host != code.host) {
      return true;
    }
    adopt_mapping(code, *page);
    return false;
  });
}

void CodeCache::check_words() {
  drop_if([](CodePage& page) {
    bool changed = false;
    for (unsigned slot = 0; slot < CodePage::kSlots; ++slot) {
      changed |= (page.first[slot] != CodePage::kUnused) &
                 (page.words[slot] != word_in_memory(page, slot));
    }
    return changed;
  });
}

void CodeCache::drop_if(const std::function<bool(CodePage&)>& is_stale) {
  std::erase_if(pages_, [&](const auto& entry) {
    if (!is_stale(*entry.second)) {
      return false;
    }
    forget_(entry.first, kPageBytes);
    recent_.fill(nullptr);
    return true;
  });
}

}  // namespace edgevp::cpu

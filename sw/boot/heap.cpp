// picolibc's allocator clears every block, which would make the host back gigabytes that a program
// never uses. This one writes only headers: first fit over an address-ordered free list, with
// lists by size for small blocks.

#include "sw/boot/heap.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
// After stdlib.h, whose declarations say more.
#include <malloc.h>

#include <algorithm>
#include <bit>

#include "sw/boot/semihosting.h"

extern "C" char __image_end[];

namespace edgevp::boot {
namespace {

constexpr std::size_t kGranule = 16;
constexpr std::size_t kLargestSmallBlock = 512;

/// Precedes every block. `bytes` includes the header; `next` links free blocks.
struct alignas(kGranule) Block {
  std::size_t bytes;
  Block* next;

  std::uintptr_t begin() const { return reinterpret_cast<std::uintptr_t>(this); }
  std::uintptr_t end() const { return begin() + bytes; }
};

std::uintptr_t top;        // everything from here is free
std::uintptr_t untouched;  // everything from here is still zero
std::uintptr_t heap_limit;
Block* large_blocks;
Block* small_blocks[kLargestSmallBlock / kGranule + 1];

constexpr std::uintptr_t align_up(std::uintptr_t value, std::size_t alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

Block* make_block(std::uintptr_t at, std::size_t bytes) {
  auto* block = reinterpret_cast<Block*>(at);
  block->bytes = bytes;
  return block;
}

Block* block_of(void* memory) {
  return reinterpret_cast<Block*>(reinterpret_cast<std::uintptr_t>(memory) - sizeof(Block));
}

void find_heap() {
  struct {
    std::uintptr_t heap_base, heap_limit, stack_base, stack_limit;
  } info = {};
  semihosting::call(semihosting::Operation::heap_info, &info);
  set_heap(std::max(info.heap_base, image_end()), info.heap_limit);
}

Block* take_free_block(std::size_t bytes) {
  if (bytes <= kLargestSmallBlock && small_blocks[bytes / kGranule] != nullptr) {
    Block* block = small_blocks[bytes / kGranule];
    small_blocks[bytes / kGranule] = block->next;
    return block;
  }
  for (Block** link = &large_blocks; *link != nullptr; link = &(*link)->next) {
    Block* block = *link;
    if (block->bytes > bytes + kLargestSmallBlock) {
      block->bytes -= bytes;
      return make_block(block->end(), bytes);
    }
    if (block->bytes >= bytes) {
      *link = block->next;
      return block;
    }
  }
  return nullptr;
}

Block* take_from_top(std::size_t bytes) {
  if (bytes > heap_limit - top) {
    return nullptr;
  }
  Block* block = make_block(top, bytes);
  top += bytes;
  untouched = std::max(untouched, top);
  return block;
}

void release(Block* block) {
  if (block->bytes <= kLargestSmallBlock) {
    block->next = small_blocks[block->bytes / kGranule];
    small_blocks[block->bytes / kGranule] = block;
    return;
  }
  Block** link = &large_blocks;
  while (*link != nullptr && (*link)->end() < block->begin()) {
    link = &(*link)->next;
  }
  if (*link != nullptr && (*link)->end() == block->begin()) {
    (*link)->bytes += block->bytes;
    block = *link;
    *link = block->next;
  }
  if (*link != nullptr && (*link)->begin() == block->end()) {
    block->bytes += (*link)->bytes;
    *link = (*link)->next;
  }
  if (block->end() == top) {
    top = block->begin();
  } else {
    block->next = *link;
    *link = block;
  }
}

/// Kept apart from malloc, or the compiler would turn calloc's use of it into a call of calloc.
[[gnu::noinline]] void* allocate(std::size_t size) {
  if (heap_limit == 0) {
    find_heap();
  }
  Block* block = nullptr;
  if (size < heap_limit) {
    const std::size_t bytes = align_up(size, kGranule) + sizeof(Block);
    block = take_free_block(bytes);
    block = block != nullptr ? block : take_from_top(bytes);
  }
  if (block == nullptr) {
    errno = ENOMEM;
    return nullptr;
  }
  return block + 1;
}

}  // namespace

std::uintptr_t image_end() {
  return reinterpret_cast<std::uintptr_t>(__image_end);
}

void set_heap(std::uintptr_t base, std::uintptr_t limit) {
  top = untouched = align_up(base, kGranule);
  heap_limit = std::max(limit, top);
}

extern "C" {

[[gnu::weak]] void* malloc(size_t size) {
  return allocate(size);
}

[[gnu::weak]] void free(void* memory) {
  if (memory != nullptr) {
    release(block_of(memory));
  }
}

[[gnu::weak]] size_t malloc_usable_size(void* memory) {
  return block_of(memory)->bytes - sizeof(Block);
}

[[gnu::weak]] void* calloc(size_t count, size_t size) {
  size_t bytes = 0;
  const std::uintptr_t zero_from = untouched;
  void* memory = allocate(__builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes);
  const auto begin = reinterpret_cast<std::uintptr_t>(memory);
  if (memory != nullptr && begin < zero_from) {
    memset(memory, 0, std::min(bytes, zero_from - begin));
  }
  return memory;
}

[[gnu::weak]] void* realloc(void* memory, size_t size) {
  const size_t old_size = memory != nullptr ? malloc_usable_size(memory) : 0;
  if (memory != nullptr && size <= old_size) {
    return memory;
  }
  void* larger = allocate(size);
  if (larger != nullptr && memory != nullptr) {
    memcpy(larger, memory, old_size);
    free(memory);
  }
  return larger;
}

[[gnu::weak]] void* memalign(size_t alignment, size_t size) {
  if (!std::has_single_bit(alignment)) {
    errno = EINVAL;
    return nullptr;
  }
  size_t padded = 0;
  void* memory = allocate(__builtin_add_overflow(size, alignment, &padded) ? SIZE_MAX : padded);
  const auto address = reinterpret_cast<std::uintptr_t>(memory);
  const size_t gap = align_up(address, alignment) - address;
  if (gap == 0) {
    return memory;
  }
  Block* front = block_of(memory);
  Block* aligned = make_block(front->begin() + gap, front->bytes - gap);
  front->bytes = gap;
  release(front);
  return aligned + 1;
}

[[gnu::weak]] void* aligned_alloc(size_t alignment, size_t size) {
  return memalign(alignment, size);
}

[[gnu::weak]] int posix_memalign(void** result, size_t alignment, size_t size) {
  void* memory = memalign(alignment, size);
  if (memory == nullptr) {
    return errno;
  }
  *result = memory;
  return 0;
}

}  // extern "C"

}  // namespace edgevp::boot

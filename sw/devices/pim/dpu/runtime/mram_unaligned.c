#include <mram_unaligned.h>
#include <string.h>

enum { kWord = PIM_DMA_ALIGNMENT, kWordLocks = 2048 };

VMUTEX_INIT(__mram_word_locks, kWordLocks, 1)
static __dma_aligned uint8_t words[PIM_MAX_TASKLETS][kWord];

void* __mram_check_out(uintptr_t address) {
  vmutex_lock(&__mram_word_locks, address / kWord % kWordLocks);
  mram_read((__mram_ptr void*)(address & -kWord), words[me()], kWord);
  return &words[me()][address % kWord];
}

void __mram_check_in(uintptr_t address) {
  mram_write(words[me()], (__mram_ptr void*)(address & -kWord), kWord);
  vmutex_unlock(&__mram_word_locks, address / kWord % kWordLocks);
}

static size_t at_most(size_t bytes, size_t limit) {
  return bytes < limit ? bytes : limit;
}

void* mram_read_unaligned(const __mram_ptr void* from, void* buffer, unsigned int bytes) {
  const size_t lead = (uintptr_t)from % kWord;
  const size_t total = (lead + bytes + kWord - 1) & -kWord;
  for (size_t done = 0; done < total; done += PIM_DMA_MAX_BYTES) {
    mram_read((const __mram_ptr uint8_t*)from - lead + done, (uint8_t*)buffer + done,
              at_most(total - done, PIM_DMA_MAX_BYTES));
  }
  return (uint8_t*)buffer + lead;
}

void mram_write_unaligned(const void* from, __mram_ptr void* to, unsigned int bytes) {
  assert((uintptr_t)from % kWord == (uintptr_t)to % kWord);
  for (size_t done = 0, part; done < bytes; done += part) {
    const uintptr_t address = (uintptr_t)to + done;
    const uint8_t* source = (const uint8_t*)from + done;
    if (address % kWord == 0 && bytes - done >= kWord) {
      part = at_most((bytes - done) & -kWord, PIM_DMA_MAX_BYTES);
      mram_write(source, (__mram_ptr void*)address, part);
    } else {
      part = at_most(bytes - done, kWord - address % kWord);
      memcpy(__mram_check_out(address), source, part);
      __mram_check_in(address);
    }
  }
}

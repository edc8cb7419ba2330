#include <alloc.h>
#include <atomic_bit.h>
#include <bank_instructions.h>

extern uint8_t __heap_start[];

static uint8_t* heap_top = __heap_start;

void* mem_alloc(size_t bytes) {
  __bank_acquire(__RUNTIME_LOCK);
  uint8_t* block = heap_top;
  const size_t left = PIM_WRAM_BASE + PIM_WRAM_BYTES - (uintptr_t)block;
  if (bytes > left) {
    __bank_fault(PIM_FAULT_HEAP_FULL, bytes, left);
  }
  heap_top += (bytes + PIM_DMA_ALIGNMENT - 1) & -PIM_DMA_ALIGNMENT;
  __bank_release(__RUNTIME_LOCK);
  return block;
}

void* mem_reset(void) {
  __bank_acquire(__RUNTIME_LOCK);
  heap_top = __heap_start;
  __bank_release(__RUNTIME_LOCK);
  return __heap_start;
}

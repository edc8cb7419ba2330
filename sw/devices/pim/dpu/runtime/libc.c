// What the C library cannot do for a bank, or does a byte at a time.
#include <defs.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int __bank_printf(uint32_t wide, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  __bank_service(PIM_SERVICE_PRINT, format, arguments, wide);
  va_end(arguments);
  return 0;
}

__attribute__((weak)) int puts(const char* text) {
  return printf("%s\n", text);
}

__attribute__((weak)) int putchar(int character) {
  printf("%c", character);
  return character;
}

void abort(void) {
  halt();
}

void exit(int status) {
  __bank_service(PIM_SERVICE_EXIT, status, 0, 0);
  __builtin_unreachable();
}

typedef uint32_t __attribute__((may_alias)) Word;

__attribute__((weak)) void* memcpy(void* to, const void* from, size_t bytes) {
  size_t done = 0;
  if (((uintptr_t)to | (uintptr_t)from) % sizeof(Word) == 0) {
    for (; done + sizeof(Word) <= bytes; done += sizeof(Word)) {
      *(Word*)((uint8_t*)to + done) = *(const Word*)((const uint8_t*)from + done);
    }
  }
  for (; done < bytes; ++done) {
    ((uint8_t*)to)[done] = ((const uint8_t*)from)[done];
  }
  return to;
}

__attribute__((weak)) void* memset(void* to, int byte, size_t bytes) {
  size_t done = 0;
  if ((uintptr_t)to % sizeof(Word) == 0) {
    const Word word = (uint8_t)byte * 0x01010101U;
    for (; done + sizeof(Word) <= bytes; done += sizeof(Word)) {
      *(Word*)((uint8_t*)to + done) = word;
    }
  }
  for (; done < bytes; ++done) {
    ((uint8_t*)to)[done] = byte;
  }
  return to;
}

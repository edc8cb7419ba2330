// What C++ needs at run time when it has no exceptions: whatever would throw ends the program.

#include <bits/functexcept.h>
#include <stdio.h>
#include <stdlib.h>
// After stdlib.h, whose declarations say more.
#include <malloc.h>

#include <new>

namespace {

[[noreturn]] void terminate_with(const char* what) {
  fprintf(stderr, "C++ run-time error: %s\n", what);
  abort();
}

void* must_have(void* memory, std::size_t bytes) {
  if (memory == nullptr) {
    fprintf(stderr, "out of memory: no room for %zu more bytes; raise dram.size\n", bytes);
    abort();
  }
  return memory;
}

}  // namespace

[[gnu::weak]] void* operator new(std::size_t bytes) {
  return must_have(malloc(bytes), bytes);
}
[[gnu::weak]] void* operator new[](std::size_t bytes) {
  return operator new(bytes);
}
[[gnu::weak]] void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  return malloc(bytes);
}
[[gnu::weak]] void* operator new[](std::size_t bytes, const std::nothrow_t&) noexcept {
  return malloc(bytes);
}
[[gnu::weak]] void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return must_have(memalign(static_cast<std::size_t>(alignment), bytes), bytes);
}
[[gnu::weak]] void* operator new[](std::size_t bytes, std::align_val_t alignment) {
  return operator new(bytes, alignment);
}

// libstdc++'s other forms of delete forward to these.
[[gnu::weak]] void operator delete(void* memory) noexcept {
  free(memory);
}
[[gnu::weak]] void operator delete[](void* memory) noexcept {
  free(memory);
}
[[gnu::weak]] void operator delete(void* memory, std::size_t) noexcept {
  free(memory);
}
[[gnu::weak]] void operator delete[](void* memory, std::size_t) noexcept {
  free(memory);
}

// libstdc++ calls these in place of throwing.
// NOLINTBEGIN(bugprone-std-namespace-modification)
namespace std {

void __throw_bad_alloc() {
  terminate_with("out of memory");
}
void __throw_bad_array_new_length() {
  terminate_with("array too long");
}
void __throw_bad_function_call() {
  terminate_with("call of an empty function");
}
void __throw_invalid_argument(const char* what) {
  terminate_with(what);
}
void __throw_length_error(const char* what) {
  terminate_with(what);
}
void __throw_logic_error(const char* what) {
  terminate_with(what);
}
void __throw_out_of_range(const char* what) {
  terminate_with(what);
}
void __throw_out_of_range_fmt(const char*, ...) {
  terminate_with("index out of range");
}

}  // namespace std
// NOLINTEND(bugprone-std-namespace-modification)

extern "C" {

[[gnu::weak]] void* __dso_handle = nullptr;

[[gnu::weak]] void __cxa_pure_virtual() {
  terminate_with("call of a pure virtual function");
}

}  // extern "C"

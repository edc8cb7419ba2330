// What C means in a kernel, and the SDK's built-ins, allocators and helpers for MRAM.
#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "tests/models/pim/kernel_runner.h"

namespace edgevp::pim {
namespace {

KernelRunner sdk_runner(const std::string& text, int tasklets = 1, const char* option = "-O2") {
  return KernelRunner(build_kernel_text(text, {option, "-g", "-Wall", "-Wextra", "-Werror",
                                               "-DNR_TASKLETS=" + std::to_string(tasklets)}));
}

TEST(DataModel, LongHas64BitsAndAPointer32) {
  for (const char* option : {"-O0", "-O2"}) {
    KernelRunner runner = sdk_runner(R"(
      #include <inttypes.h>
      #include <limits.h>
      #include <stdarg.h>
      #include <stdlib.h>
      struct Mixed { char first; long second; enum { kOnly } third; void* fourth; };
      _Static_assert(LONG_MAX == INT64_MAX && sizeof(size_t) == 4 && sizeof(void*) == 4, "");
      _Static_assert(offsetof(struct Mixed, fourth) == 20 && sizeof(struct Mixed) == 24, "");
      __noinline struct Mixed add(int count, struct Mixed sum, ...) {
        va_list terms; va_start(terms, sum);
        while (count-- > 0) sum.first += va_arg(terms, int), sum.second += va_arg(terms, long);
        va_end(terms);
        return sum;
      }
      volatile long big = -5000000000;
      int main(void) {
        const struct Mixed sum = add(4, (struct Mixed){1, big, kOnly, 0}, 2, big, 3, 1L, 4, big, 5, 1L << 40);
        printf("%d %ld %" PRIu64 " %ld %ld %ld %d", sum.first, sum.second, (uint64_t)labs(big),
               atol("-7000000000"), strtol("1ffffffff", NULL, 16), ldiv(big, 7).rem, div(17, 5).rem);
      })",
                                     1, option);
    ASSERT_EQ(runner.run(), "");
    EXPECT_EQ(runner.bank.log(), "15 1084511627777 5000000000 -7000000000 8589934591 -2 2");
  }
}

TEST(DataModel, PlainArraysAndStructuresAreFitForDma) {
  KernelRunner runner = sdk_runner(R"(
    __mram uint32_t source[2] = {10, 20};
    uint8_t odd[3] = {1}; uint32_t first[2] = {1}; uint8_t odder[1] = {1};
    struct { uint16_t low, high; uint32_t next; } second = {1, 1, 1};
    int main(void) {
      static uint8_t oddest[5], third[8];
      mram_read(source, first, 8), mram_read(source, &second, 8), mram_read(source, third, 8);
      assert(first[1] == 20 && second.next == 20 && third[4] == 20);
      printf("%s%s%s", odd, odder, oddest);
    })");
  EXPECT_EQ(runner.run(), "");
  EXPECT_THAT(runner.bank.warnings(), testing::IsEmpty());
}

TEST(DataModel, TheHostsVariablesOutliveTheLinker) {
  KernelRunner runner = sdk_runner(R"(
    BARRIER_INIT(gate, 1) SEMAPHORE_INIT(tickets, 1) MUTEX_POOL_INIT(pool, 2) STDOUT_BUFFER_INIT(64)
    __host uint32_t zero, seven = 7, many[9] = {9}; __host const uint32_t fixed = 8;
    __mram uint32_t far = 6; __mram_noinit uint32_t blank;
    int main(void) {})");
  for (const auto& [name, value] : {std::pair{"zero", 0},
                                    {"seven", 7},
                                    {"many", 9},
                                    {"fixed", 8},
                                    {"far", 6},
                                    {"blank", 0},
                                    {"CLOCKS_PER_SEC", 350'000'000}}) {
    EXPECT_THAT(runner.read<int>(name, 1), testing::ElementsAre(value)) << name;
  }
}

TEST(BuiltIns, AgreeWithPlainC) {
  KernelRunner runner = sdk_runner(R"(
    #define IS(name, want, ...) { uint32_t got; __builtin_##name(got, __VA_ARGS__); assert(got == (uint32_t)(want)); }
    #define ul(x) (uint8_t)(x)
    #define uh(x) (uint8_t)((x) >> 8)
    #define sl(x) (int8_t)(x)
    #define sh(x) (int8_t)((x) >> 8)
    #define MUL(x, y) IS(mul_##x##_##y##_rrr, x(a) * y(b), a, b)
    #define SHIFT(name, want) { unsigned n = b % 32; IS(name##_rrr, want, a, n) n = 5; IS(name##_rri, want, a, "5") }
    __host uint32_t pairs[1000][2];
    int main(void) {
      for (int pair = 0; pair < 1000; ++pair) {
        const uint32_t a = pairs[pair][0], b = pairs[pair][1];
        MUL(ul, ul) MUL(ul, uh) MUL(uh, ul) MUL(uh, uh) MUL(sl, ul) MUL(sl, uh)
        MUL(sh, ul) MUL(sh, uh) MUL(sl, sl) MUL(sl, sh) MUL(sh, sl) MUL(sh, sh)
        IS(add_rrr, a + b, a, b) IS(add_rri, a + 100000, a, "100000") IS(sub_rrr, a - b, a, b) IS(rsub_rrr, b - a, a, b)
        IS(and_rrr, a & b, a, b) IS(or_rri, a | 6, a, "6") IS(xor_rrr, a ^ b, a, b)
        IS(nand_rrr, ~(a & b), a, b) IS(nor_rrr, ~(a | b), a, b) IS(nxor_rrr, ~(a ^ b), a, b)
        IS(andn_rrr, ~a & b, a, b) IS(orn_rrr, ~a | b, a, b) IS(cmpb4_rrr, 0x01000101, a, a ^ 0x100000)
        SHIFT(lsl, a << n) SHIFT(lsr, a >> n) SHIFT(asr, (int32_t)a >> n)
        SHIFT(rol, (a * 0x100000001UL) << n >> 32) SHIFT(ror, (a * 0x100000001UL) >> n)
        SHIFT(lsl1, a << n | ((1UL << n) - 1)) SHIFT(lsr1, (a | ~0UL << 32) >> n)
        SHIFT(lslx, n ? a >> (32 - n) : 0) SHIFT(lsrx, n ? a << (32 - n) : 0)
        IS(lsl_add_rrri, b + a * 8, b, a, "3") IS(lsl_sub_rrri, b - a * 8, b, a, "3") IS(lsr_add_rrri, b + a / 8, b, a, "3")
        unsigned zeros = 32, ones = 0;
        for (volatile uint32_t rest = a; rest != 0; rest /= 2) --zeros, ones += rest % 2;
        IS(clz_rr, zeros, a) IS(clo_rr, zeros, ~a) IS(cao_rr, ones, a)
        IS(extsb_rr, sl(a), a) IS(extub_rr, ul(a), a) IS(extsh_rr, (int16_t)a, a) IS(extuh_rr, a % 65536, a)
      }
    })");
  std::mt19937 random(11);
  std::vector<uint32_t> operands(2000);
  std::ranges::generate(operands, [&] { return uint32_t(uint64_t{random()} >> random() % 33); });
  runner.write("pairs", operands);
  EXPECT_EQ(runner.run(), "");
}

TEST(Allocators, BuddiesNeverOverlapAndJoinAgain) {
  KernelRunner runner = sdk_runner(R"(
    #include <string.h>
    BARRIER_INIT(all, NR_TASKLETS)
    int main(void) {
      buddy_init(8192);
      uint8_t* blocks[6] = {0}; unsigned sizes[6] = {0}, seed = me(), refused = 0;
      for (int step = 0; step < 400; ++step) {
        seed = seed * 1664525 + 1013904223;
        const unsigned which = (seed >> 8) % 6, size = 1 + (seed >> 16) % (8 << (seed >> 29)), mark = 8 * me() + which;
        uint8_t* const moved = buddy_realloc(blocks[which], size);
        if (moved == NULL) { assert(errno == ENOMEM); ++refused; continue; }
        assert((uintptr_t)moved % 8 == 0);
        for (unsigned at = 0; at < sizes[which] && at < size; ++at) assert(moved[at] == mark);
        blocks[which] = memset(moved, mark, sizes[which] = size);
        if (step % 5 == 0) buddy_free(moved), blocks[which] = NULL, sizes[which] = 0;
      }
      assert(refused < 100);
      for (int which = 0; which < 6; ++which) buddy_free(blocks[which]);
      barrier_wait(&all);
      if (me() != 0) return 0;
      assert(buddy_alloc(8192) != NULL && buddy_alloc(1) == NULL && errno == ENOMEM);
      buddy_reset();
      assert(buddy_alloc(8193) == NULL && errno == EINVAL);
      for (int block = 0; block < 512; ++block) assert(buddy_alloc(16) != NULL);
      errno = 0, buddy_free(&seed);
      assert(errno == EINVAL && buddy_alloc(16) == NULL);
    })",
                                   4);
  EXPECT_EQ(runner.run(), "");
}

TEST(Allocators, APoolHandsOutEachBlockOnce) {
  KernelRunner runner = sdk_runner(R"(
    int main(void) {
      const fsb_allocator_t pool = fsb_alloc(12, 3);
      char *first = fsb_get(pool), *second = fsb_get(pool), *third = fsb_get(pool);
      assert((uintptr_t)first % 8 == 0 && second == first + 16 && third == second + 16);
      assert(fsb_get(pool) == NULL && fsb_get(fsb_alloc(8, 0)) == NULL);
      fsb_free(pool, second);
      assert(fsb_get(pool) == second && check_stack() > 900 && check_stack() < 1024);
      puts("so far"), fsb_alloc(1 << 16, 1 << 16);
    })");
  EXPECT_THAT(runner.run(), testing::HasSubstr("heap"));
  EXPECT_EQ(runner.bank.log(), "so far\n");
}

TEST(VirtualMutexes, ExcludeAcrossADma) {
  KernelRunner runner = sdk_runner(R"(
    VMUTEX_INIT(locks, 1024, 2) __mram volatile uint64_t counts[3];
    int main(void) { for (unsigned i = 0; i < 30; ++i) {
      const unsigned which = (i + me()) % 3, lock = 1016 + which * which * which - 4;
      vmutex_lock(&locks, lock); ++counts[which]; vmutex_unlock(&locks, lock);
    } })",
                                   12);
  ASSERT_EQ(runner.run(), "");
  EXPECT_THAT(runner.read<uint64_t>("counts", 3), testing::ElementsAre(120, 120, 120));
}

TEST(UnalignedMram, TaskletsCopySideBySide) {
  KernelRunner runner = sdk_runner(R"(
    __mram_noinit uint8_t from[4096], to[4096], flags[8]; __mram_noinit int totals[2];
    static void add(int* total, void* term) { *total += (uintptr_t)term; }
    int main(void) {
      static const unsigned kEdges[] = {1, 3, 4, 13, 16, 32, 32, 61, 4091};
      const unsigned start = kEdges[me()], bytes = kEdges[me() + 1] - start;
      mram_write_unaligned(mram_read_unaligned(from + start, mem_alloc(bytes + 16), bytes), to + start, bytes);
      mram_write_byte_atomic(flags + me(), me() + 1);
      mram_update_int_atomic(totals + me() % 2, add, (void*)(uintptr_t)me());
    })",
                                   8);
  std::mt19937 random(2);
  std::vector<uint8_t> bytes(4096);
  std::ranges::generate(bytes, [&] { return uint8_t(random() | 1); });
  runner.write("from", bytes);
  ASSERT_EQ(runner.run(), "");
  bytes.front() = 0;
  std::fill(bytes.begin() + 4091, bytes.end(), 0);
  EXPECT_EQ(runner.read<uint8_t>("to", 4096), bytes);
  EXPECT_THAT(runner.read<uint8_t>("flags", 8), testing::ElementsAre(1, 2, 3, 4, 5, 6, 7, 8));
  EXPECT_THAT(runner.read<int>("totals", 2), testing::ElementsAre(12, 16));
  EXPECT_THAT(runner.bank.warnings(), testing::IsEmpty());
}

}  // namespace
}  // namespace edgevp::pim

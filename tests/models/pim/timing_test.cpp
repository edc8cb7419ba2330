#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "models/pim/costs.h"
#include "models/pim/pipeline.h"
#include "tests/models/pim/workloads.h"

namespace edgevp::pim {
namespace {

constexpr double kTolerance = 0.15;

TEST(Hardware, AdditionAgainstTasklets) {
  for (const auto& [type, tasklets, hardware] : kMeasuredAdditions) {
    if (tasklets != 4 && tasklets != 16) {
      continue;  // The benchmark runs them all.
    }
    SCOPED_TRACE(fmt::format("{} with {} tasklets", type, tasklets));
    const Throughput ours = measure_stream(type, '+', tasklets, kMeasuredElements);
    EXPECT_NEAR(ours.million_operations / hardware.million_operations, 1, kTolerance);
    EXPECT_NEAR(ours.milliseconds / hardware.milliseconds, 1, kTolerance);
  }
}

TEST(Hardware, ThroughputSaturatesAtElevenTasklets) {
  const auto rate = [](int tasklets) {
    return measure_stream("int32_t", '+', tasklets, 256 * 8 * tasklets).million_operations;
  };
  const double saturated = rate(11);
  EXPECT_NEAR(rate(10) / saturated, 10.0 / 11, 0.01);
  EXPECT_NEAR(rate(12) / saturated, 1, 0.01);
  EXPECT_NEAR(rate(24) / saturated, 1, 0.01);
}

// Hardware's times are for 2,621,440 elements, from logs of PrIM's VA in the repository
// 852866031/prim-benchmarks-insight. The vendor's compiler makes 10 instructions of such a loop.
TEST(Hardware, VectorAdditionAgainstTasklets) {
  constexpr uint32_t kFraction = 8;
  for (const auto& [tasklets, milliseconds] : {std::pair{1, 884.7}, {8, 114.6}, {16, 76.4}}) {
    KernelRunner runner(build_kernel_text(R"(
      __host uint32_t bytes;
      static void add(int32_t* to, int32_t* from, uint32_t n) { for (uint32_t i = 0; i < n; ++i) to[i] += from[i]; }
      int main(void) {
        __mram_ptr char* const heap = DPU_MRAM_HEAP_POINTER;
        int32_t *sum = mem_alloc(1024), *term = mem_alloc(1024);
        const uint32_t all = bytes;
        for (uint32_t at = me() << 10; at < all; at += 1024 * NR_TASKLETS) {
          const uint32_t part = at + 1024 >= all ? all - at : 1024;
          mram_read(heap + at, sum, part), mram_read(heap + all + at, term, part);
          add(sum, term, part / 4);
          mram_write(sum, heap + at, part);
        }
      })",
                                          {fmt::format("-DNR_TASKLETS={}", tasklets)}));
    runner.write("bytes", std::vector<uint32_t>{4 * 2'621'440 / kFraction});
    ASSERT_EQ(runner.run(), "");
    EXPECT_NEAR(launch_milliseconds(kFraction * runner.bank.counters().cycles) / milliseconds, 1,
                0.03)
        << tasklets << " tasklets";
  }
}

TEST(Hardware, ReferenceKernel) {
  const auto source = reference_kernel_source();
  if (!source) {
    GTEST_SKIP();
  }
  const KernelFile kernel = build_reference_kernel(*source, 16);
  for (const MeasuredSearch& size : std::span(kMeasuredSearches).last(4)) {
    EXPECT_NEAR(measure_search(kernel, size) / size.milliseconds, 1, kTolerance)
        << size.samples << " samples on " << size.banks << " banks";
  }
}

/// The slots for each element of `body`, in a loop of `count` turns, over arrays a, b, c of 1s.
double loop_slots(const char* type, const char* count, const char* body) {
  KernelRunner runner(build_kernel_text(fmt::format(R"(typedef {} T;
        T x[256], y[256], z[256];
        __host uint32_t repeats, length = 256;
        __noinline int64_t loop(T* a, T* b, T* c, T scalar, uint32_t n) {{
          int64_t sum = 0; int32_t small = 0;
          for (uint32_t i = 0; i < {}; ++i) {{ {}; }}
          return sum + small;
        }}
        __host int64_t kept;
        int main(void) {{
          for (int i = 0; i < 256; ++i) x[i] = y[i] = 1;
          for (uint32_t i = 0; i < repeats; ++i) {{ kept += loop(x, y, z, length, length); __asm__("" ::: "memory"); }}
        }})",
                                                    type, count, body)));
  const auto slots_for = [&](uint32_t repeats) {
    runner.write("repeats", std::vector{repeats});
    EXPECT_EQ(runner.run(), "");
    return double(runner.bank.counters().slots);
  };
  return (slots_for(2) - slots_for(1)) / 256;
}

// The expected counts are those of the vendor's compiler, with a multiplication of 1 by 1 as 8.
TEST(Slots, LoopsCostWhatTheyCostOnADpu) {
  constexpr double kOutsideLoop = 0.15;
  EXPECT_NEAR(loop_slots("int32_t", "256", "a[i] += scalar"), 6, kOutsideLoop);
  EXPECT_NEAR(loop_slots("int64_t", "256", "a[i] += scalar"), 7, kOutsideLoop);
  EXPECT_NEAR(loop_slots("int64_t", "256", "a[i] -= scalar"), 7, kOutsideLoop);
  EXPECT_NEAR(loop_slots("int32_t", "n", "a[i] += b[i]"), 7, kOutsideLoop);
  EXPECT_NEAR(loop_slots("int64_t", "n", "sum += a[i]"), 5, kOutsideLoop);
  EXPECT_NEAR(loop_slots("int32_t", "256", "*c += a[i] * b[i]"), 9 - 1 + 8, kOutsideLoop);
}

TEST(Slots, AProductCostsByItsOperandsType) {
  const auto product = [](const char* type) {
    return loop_slots(type, "n", "c[i] = a[i] * b[i]") -
           loop_slots(type, "n", "c[i] = a[i] ^ b[i]");
  };
  EXPECT_NEAR(product("int32_t"), 8 - 1, 0.1);
  EXPECT_NEAR(product("int16_t"), 0, 0.1);
  EXPECT_NEAR(product("int64_t"), costs::kMultiply64, 1);
  EXPECT_NEAR(loop_slots("int8_t", "n", "small += a[i] * b[i]"),
              loop_slots("int8_t", "n", "small += a[i] - b[i]"), 0.1);
}

TEST(Slots, ABuiltInTakesOne) {
  EXPECT_NEAR(loop_slots("int32_t", "n", "__builtin_mul_sl_uh_rrr(c[i], a[i], b[i])"),
              loop_slots("int32_t", "n", "c[i] = a[i] ^ b[i]"), 0.1);
}

TEST(Slots, MultiplyAndDivideDependOnTheirOperands) {
  EXPECT_EQ(costs::multiply(0, 123456), 8);
  EXPECT_EQ(costs::multiply(1000, 255), 15);
  EXPECT_EQ(costs::multiply(-3, -5), 39);
  EXPECT_EQ(costs::multiply_halves(255, 255), 1);
  EXPECT_EQ(costs::multiply_halves(256, 1), 7);
  EXPECT_EQ(costs::divide_unsigned(3, 1000), 6);
  EXPECT_EQ(costs::divide_unsigned(1000, 3), 17);
  EXPECT_EQ(costs::divide_signed(1000, 3), 24);
  EXPECT_GT(costs::divide_signed(INT32_MIN, -1), costs::divide_signed(INT32_MAX, 1));
}

TEST(Pipeline, IssuesEveryCycleOnlyWithEnoughTasklets) {
  for (uint32_t tasklets = 1; tasklets <= PIM_MAX_TASKLETS; ++tasklets) {
    Pipeline pipeline(11);
    for (uint32_t id = 0; id < tasklets; ++id) {
      pipeline.issue(id, 100);
    }
    while (pipeline.advance()) {
    }
    EXPECT_EQ(pipeline.cycle(), 100 * std::max(tasklets, 11U));
    EXPECT_EQ(pipeline.slots_issued(), 100 * tasklets);
  }
}

TEST(Pipeline, TransfersQueueWhileOthersIssue) {
  Pipeline pipeline(11);
  pipeline.transfer(0, 110);
  pipeline.transfer(1, 220);
  pipeline.issue(2, 20);
  for (const auto& [tasklet, cycle] : {std::pair{0U, 110U}, {2U, 220U}, {1U, 330U}}) {
    EXPECT_EQ(pipeline.advance(), tasklet);
    EXPECT_EQ(pipeline.cycle(), cycle);
  }
  EXPECT_EQ(pipeline.advance(), std::nullopt);
}

TEST(Pipeline, ARequestTravelsWhileTheEngineServesAnother) {
  Pipeline pipeline(11, 30);
  pipeline.transfer(0, 100);
  pipeline.transfer(1, 100);
  for (const uint64_t cycle : {130, 230}) {
    pipeline.advance();
    EXPECT_EQ(pipeline.cycle(), cycle);
  }
}

TEST(Pipeline, SpinningTakesSlotsFromTheOthers) {
  Pipeline pipeline(11);
  pipeline.issue(0, 10);
  for (uint32_t id = 1; id < 20; ++id) {
    pipeline.spin(id);
  }
  EXPECT_EQ(pipeline.advance(), 0);
  EXPECT_EQ(pipeline.cycle(), 200);
}

TEST(Bank, DmaSetupsOverlapAndDataDoesNot) {
  const auto cycles = [](const char* tasklets, const Bank::Config& config) {
    KernelRunner runner(build_kernel_text(R"(
      __dma_aligned char block[2048];
      int main(void) { for (int i = 0; i < 400 / NR_TASKLETS; ++i) {
        mram_read(DPU_MRAM_HEAP_POINTER, block, 2048);
        mram_write(block, DPU_MRAM_HEAP_POINTER, 512);
      } })",
                                          {tasklets}),
                        config);
    EXPECT_EQ(runner.run(), "");
    EXPECT_EQ(runner.bank.counters().mram_bytes_read, 400 * 2048);
    return double(runner.bank.counters().cycles) / 400;
  };
  constexpr double kAlone = 77 + 1024 + 61 + 256;
  constexpr double kLoop = 5 * 11;
  EXPECT_NEAR(cycles("-DNR_TASKLETS=1", {.dma_overlap = 30, .mram_stall_share = 0}),
              kAlone + kLoop / 2, kLoop / 2);
  EXPECT_NEAR(cycles("-DNR_TASKLETS=4", {.dma_overlap = 30, .mram_stall_share = 0}), kAlone - 60,
              2);
  EXPECT_NEAR(cycles("-DNR_TASKLETS=4", {.dma_overlap = 0, .mram_stall_share = 0.5}), 2 * kAlone,
              2);
}

TEST(Bank, AContendedLockPassesOnWithinTheRound) {
  KernelRunner runner(build_kernel_text(R"(
    MUTEX_INIT(lock);
    int main(void) { for (int i = 0; i < 1000; ++i) {
      mutex_lock(lock); __asm__ volatile("nop; nop; nop; nop; nop"); mutex_unlock(lock);
    } })",
                                        {"-DNR_TASKLETS=16"}));
  ASSERT_EQ(runner.run(), "");
  // Five instructions and the release, at 16 cycles each. The last tasklet hands on a round late.
  EXPECT_NEAR(double(runner.bank.counters().cycles) / 16'000, 6 * 16 + 1, 0.5);
}

TEST(Bank, CuttingARunIntoSlicesChangesNothing) {
  const KernelFile kernel = build_kernel_text(R"(
    __host uint32_t order; __mram uint64_t cell; MUTEX_INIT(lock);
    int main(void) { for (int i = 0; i < 200; ++i) {
      mutex_lock(lock); order = order * 31 + me(); mutex_unlock(lock);
      if (order % 3 == 0) ++*(volatile uint64_t*)&cell;
    } })",
                                              {"-DNR_TASKLETS=13"});
  KernelRunner whole(kernel);
  ASSERT_EQ(whole.run(), "");

  KernelRunner sliced(kernel);
  std::mt19937 random(5);
  sliced.bank.start();
  for (uint64_t cycle = 0; sliced.bank.is_running(); cycle += random() % 300) {
    sliced.bank.run_until(cycle);
  }
  EXPECT_EQ(sliced.bank.counters().cycles, whole.bank.counters().cycles);
  EXPECT_EQ(sliced.read<uint32_t>("order", 1), whole.read<uint32_t>("order", 1));
}

}  // namespace
}  // namespace edgevp::pim

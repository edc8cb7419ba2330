// The PIM banks: their timing against real DPUs, what they cost the host, and their answers.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "models/pim/run_banks.h"
#include "platform/host/stopwatch.h"
#include "platform/host/units.h"
#include "tests/bench/bench.h"
#include "tests/models/pim/workloads.h"
#include "tests/system/pim/match_cases.h"

namespace edgevp::pim {
namespace {

/// Prints figures beside those of hardware, and judges the worst.
class Comparison {
 public:
  void add(const std::string& what, double ours, double hardware, const char* unit) {
    const double error = ours / hardware - 1;
    fmt::print("  {:<34}{:>9.2f} {:<5} hardware {:>8.2f} {:>+6.1f}%\n", what, ours, unit, hardware,
               100 * error);
    worst_ = std::max(worst_, std::abs(error));
  }

  void conclude(std::string_view what) const {
    bench::verdict(what, fmt::format("within {:.1f}%", 100 * worst_), "15%", worst_ <= 0.15);
  }

 private:
  double worst_ = 0;
};

void compare_with_hardware() {
  Comparison additions;
  for (const auto& [type, tasklets, hardware] : kMeasuredAdditions) {
    const Throughput ours = measure_stream(type, '+', tasklets, kMeasuredElements);
    const std::string what = fmt::format("{} add, {} tasklets", type, tasklets);
    additions.add(what + ", loop", ours.million_operations, hardware.million_operations, "MOPS");
    additions.add(what + ", all", ours.milliseconds, hardware.milliseconds, "ms");
  }
  additions.conclude("Addition against tasklets");

  const auto source = reference_kernel_source();
  if (!source) {
    bench::verdict("PrIM's time-series kernel", "not run", "its source beside the checkout", false);
    return;
  }
  Comparison searches;
  const KernelFile kernel = build_reference_kernel(*source, 16);
  for (const MeasuredSearch& size : kMeasuredSearches) {
    searches.add(fmt::format("{} samples on {} banks", size.samples, size.banks),
                 measure_search(kernel, size), size.milliseconds, "ms");
  }
  searches.conclude("PrIM's time-series kernel");
}

/// Instructions interpreted in a second of wall time, the best of three runs of eight banks.
double interpreter_speed(const KernelFile& kernel, unsigned threads) {
  std::deque<KernelRunner> runners;
  std::vector<Bank*> banks;
  while (banks.size() < 8) {
    banks.push_back(&runners.emplace_back(kernel).bank);
  }
  double best = 0;
  for (int attempt = 0; attempt < 3; ++attempt) {
    for (KernelRunner& runner : runners) {
      runner.bank.load(std::make_shared<Program>(kernel));
      runner.write("elements", std::vector{4 * kMeasuredElements});
      runner.bank.start();
    }
    const host::Stopwatch stopwatch;
    run_banks(banks, UINT64_MAX, threads);
    best = std::max(best,
                    double(banks.size() * banks[0]->counters().instructions) / stopwatch.seconds());
  }
  return best;
}

void measure_host_cost() {
  // With additions alone, an interpreted instruction is also one instruction of a DPU.
  const KernelFile kernel = build_kernel(test::source_file("tests/models/pim/kernels/stream.c"),
                                         {"-DELEMENT=int32_t", "-DOPERATOR=+", "-DNR_TASKLETS=16"});
  const double one = interpreter_speed(kernel, 1);
  const double two = interpreter_speed(kernel, 2);
  bench::verdict("Instructions a second on one core", fmt::format("{:.0f} million", one / 1e6),
                 "50 million", one >= 50e6);
  bench::verdict("On two cores", fmt::format("{:.2f} times that", two / one), "1.6",
                 two >= 1.6 * one);

  const test::TempDir folder;
  const std::string sources = "tests/system/pim/firmware/";
  test::run_edgevp(folder, {"cc", "--dpu", test::source_file(sources + "kernel.c"), "-o",
                            "kernel.elf", "-DNR_TASKLETS=16"});
  const test::Run run = bench::must_simulate(
      folder, {"run", test::build_firmware(folder, {sources + "sdk_host.c"}, {"-DNR_TASKLETS=16"}),
               "--set", "pim.banks=2560", "--", "mix", "2560"});
  bench::verdict("Memory to run 2,560 banks", host::show_bytes(run.peak_bytes), "1 GB",
                 run.peak_bytes < 1'000'000'000);
}

void check_seeded_series(std::string_view what, test::MatchVerdict (*check)(unsigned seed)) {
  constexpr unsigned kSeries = 200;
  unsigned right = 0;
  double worst = 0;
  for (unsigned seed = 0; seed < kSeries; ++seed) {
    const test::MatchVerdict verdict = check(seed);
    worst = std::max(worst, verdict.worst_error);
    if (verdict.fault.empty()) {
      ++right;
    } else {
      fmt::print("  {}\n", verdict.fault);
    }
  }
  bench::verdict(what, fmt::format("{} right, worst error {:.1e} x sqrt(m)", right, worst),
                 fmt::format("{} within {:.0e}", kSeries, test::kMatchTolerance), right == kSeries);
}

void compare_match_with_brute_force() {
  check_seeded_series("Queries", test::check_query_case);
  check_seeded_series("Profiles", test::check_profile_case);
}

void compare_mlp_with_the_core() {
  using test::Words;
  using test::operator+;
  const test::TempDir folder;
  const Words mlp = {test::source_file("examples/mlp.cfg"), "--data", "fashion-mnist"};
  const Words on_pim = {"--place", "0=pim"};
  const Words train = Words{"train"} + mlp + Words{"--steps", "100", "--no-eval"};
  const test::Run trained = bench::must_simulate(folder, train);
  const double core_loss = trained.result["loss"].back();
  const double loss = bench::must_simulate(folder, train + on_pim).result["loss"].back();
  bench::verdict("Loss after 100 steps", fmt::format("{:.4f}, the core {:.4f}", loss, core_loss),
                 "within 5%", std::abs(loss / core_loss - 1) <= 0.05);

  const Words eval = Words{"eval"} + mlp + Words{"--weights", trained.out / "final.weights"};
  const double core_accuracy = bench::must_simulate(folder, eval).result["test_accuracy"];
  const double accuracy = bench::must_simulate(folder, eval + on_pim).result["test_accuracy"];
  bench::verdict("Accuracy on the whole test set",
                 fmt::format("{:.2f}%, the core {:.2f}%", 100 * accuracy, 100 * core_accuracy),
                 "within 1 point", std::abs(accuracy - core_accuracy) <= 0.01);
}

const bool kPimMatch =
    bench::add("pim-match", "edgevp match against brute force", compare_match_with_brute_force);
const bool kPimMlp =
    bench::add("pim-mlp", "The MLP with its first layer in the banks", compare_mlp_with_the_core);
const bool kPimAccuracy =
    bench::add("pim-accuracy", "PIM banks against real DPUs", compare_with_hardware);
const bool kPimSpeed = bench::add("pim-speed", "What PIM banks cost the host", measure_host_cost);

}  // namespace
}  // namespace edgevp::pim

// The core's speed on code that has no vectors, and so none of training's lead over QEMU.

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "tests/bench/bench.h"

namespace edgevp::bench {
namespace {

void integer_speed() {
  const test::TempDir short_folder;
  const test::TempDir folder;
  const test::Words source = {"tests/bench/firmware/integers.cpp"};
  const auto brief = test::build_firmware(short_folder, source, {"-O2", "-DROUNDS=1"});
  const auto whole = test::build_firmware(folder, source, {"-O2", "-DROUNDS=101"});

  std::string checksum;
  // Without start-up: a long run against a short one. The best of three.
  const auto seconds = [&](const std::string& title, auto run) {
    double best = 1e9;
    for (int attempt = 0; attempt < 3; ++attempt) {
      const host::Captured measured = run(whole);
      const std::string printed = measured.output + measured.errors;
      if (measured.status != 0 || (!checksum.empty() && printed != checksum)) {
        throw std::runtime_error(
            fmt::format("{} failed, or printed another sum: {}", title, printed));
      }
      checksum = printed;
      best = std::min(best, measured.cpu_seconds - run(brief).cpu_seconds);
    }
    fmt::print("  {:<28} {:6.2f} s\n", title, best);
    return best;
  };
  const auto edgevp_seconds = [&](const std::string& timing) {
    return seconds("edgevp --timing " + timing, [&](const std::filesystem::path& firmware) {
      return must_simulate(folder, {"run", firmware, "--quiet", "--timing", timing});
    });
  };
  const double fast = edgevp_seconds("fast");
  edgevp_seconds("off");
  const double qemu = seconds("QEMU, the same firmware", [](const std::filesystem::path& firmware) {
    return test::run_qemu(firmware);
  });
  verdict("speed against QEMU", fmt::format("{:.2f}x", qemu / fast), "above 1x", fast < qemu);
}

const bool kIntegerSpeed =
    add("integer-speed", "Branchy integer code, host CPU seconds", integer_speed);

}  // namespace
}  // namespace edgevp::bench

// Trains a network on random samples with sw/nn, compiled for this host: the speed that the
// firmware would have if simulation cost nothing.

#include <fmt/core.h>

#include <cstdlib>
#include <exception>
#include <string>

#include "platform/formats/darknet/cfg.h"
#include "tests/sw/nn/host_job.h"

int main(int argc, char** argv) try {
  using namespace edgevp;
  if (argc != 3) {
    fmt::print(stderr, "usage: native_training NET.cfg STEPS\n");
    return EXIT_FAILURE;
  }
  constexpr std::uint32_t kSamples = 4096;
  formats::Notices notices;
  nn::HostJob host(formats::read_cfg(argv[1], notices).network, kSamples);
  host.job.steps = std::stoul(argv[2]);
  return host.run() == nn::Status::ok ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return EXIT_FAILURE;
}

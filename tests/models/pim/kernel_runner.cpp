#include "tests/models/pim/kernel_runner.h"

#include <fmt/core.h>

#include <stdexcept>

#include "platform/host/files.h"
#include "platform/host/process.h"
#include "tests/support/files.h"

namespace edgevp::pim {

KernelFile build_kernel(const std::filesystem::path& source, std::vector<std::string> flags) {
  const test::TempDir folder;
  flags.insert(flags.begin(), {test::built_file("share/edgevp/sdk/dpu/dpu-clang"), source, "-o",
                               folder / "kernel.elf"});
  const host::Captured compiler = host::capture({.arguments = flags});
  if (compiler.status != 0) {
    throw std::runtime_error(compiler.errors);
  }
  const std::string bytes = host::read_file(folder / "kernel.elf");
  return {bytes.begin(), bytes.end()};
}

KernelFile build_kernel_text(const std::string& text, std::vector<std::string> flags) {
  for (const char* header :
       {"alloc.h", "assert.h", "barrier.h", "built_ins.h", "defs.h", "errno.h", "handshake.h",
        "mram_unaligned.h", "mutex_pool.h", "perfcounter.h", "sem.h", "seqread.h", "stdio.h"}) {
    flags.insert(flags.end(), {"-include", header});
  }
  const test::TempDir folder;
  return build_kernel(folder.write("kernel.c", text), flags);
}

KernelRunner::KernelRunner(KernelFile file, const Bank::Config& config)
    : bank(config), file_(std::move(file)) {
  bank.load(std::make_shared<Program>(file_));
}

std::string KernelRunner::run() {
  constexpr uint64_t kMostCycles = 10'000'000'000;
  bank.start();
  bank.run_until(kMostCycles);
  if (const std::optional<Bank::Incident>& fault = bank.fault()) {
    return fmt::format("tasklet {}, {}: {}", fault->tasklet, fault->place, fault->cause);
  }
  return bank.is_running() ? "it does not end" : "";
}

uint32_t KernelRunner::address_of(const char* variable) const {
  return abi::pim::KernelImage(file_).find(variable).value().address;
}

}  // namespace edgevp::pim

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "models/cpu/core.h"
#include "models/gic/gic.h"
#include "platform/devices/cpu/timing.h"
#include "platform/host/console.h"
#include "platform/host/interruption.h"
#include "platform/soc/board.h"
#include "platform/soc/target.h"

namespace edgevp::soc {
namespace {

/// Semihosting passes arguments as one string, so those that would not survive are quoted.
std::string join_arguments(const std::vector<std::string>& arguments) {
  std::string line;
  for (const std::string& argument : arguments) {
    line += line.empty() ? "" : " ";
    if (!argument.empty() && argument.find_first_of(" \t\n\"") == std::string::npos) {
      line += argument;
      continue;
    }
    line += '"';
    for (const char character : argument) {
      line += character == '"' || character == '\\' ? "\\" : "";
      line += character;
    }
    line += '"';
  }
  return line;
}

std::optional<std::uint8_t> read_console() {
  constexpr int kPatienceMilliseconds = 100;
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  while (poll(&input, 1, kPatienceMilliseconds) <= 0) {
    if (host::interrupted()) {
      return std::nullopt;
    }
  }
  std::uint8_t byte = 0;
  return read(STDIN_FILENO, &byte, 1) == 1 ? std::optional(byte) : std::nullopt;
}

class CpuSubsystem final : public Subsystem {
 public:
  std::shared_ptr<const Target> target() const override {
    return std::make_shared<Target>("cpu", plan::kTakesAll);
  }

  void declare(Parameters& parameters) override {
    parameters.frequency("cpu.clock", clock_, setting("Of the Cortex-A53"));
    parameters.frequency("cpu.timer_clock", timer_clock_,
                         setting("Of the system counter, which CNTFRQ_EL0 reports"), {1e3, 4e9});
    parameters.time("cpu.quantum", config_.quantum,
                    setting("Longest that the core runs ahead of the kernel; changes no result"),
                    {1e-9, 0.1});
    if (is_timed_) {
      timing_.declare(parameters);
    }
  }

  void check(const Parameters& /*parameters*/) const override { timing_.check(); }

  void attach(Board& board) override {
    const RunSetup& setup = board.setup();
    config_.clock = std::llround(clock_);
    config_.timer_clock = std::llround(timer_clock_);
    config_.exact_nans = setup.exact_nans;
    config_.entry = setup.entry;
    config_.exception_level = setup.start_el;
    config_.semihosting = {.command_line = join_arguments(setup.arguments),
                           .directory = setup.dir,
                           .write = host::print,
                           .read = setup.reads_standard_input ? read_console : nullptr,
                           .write_error = host::print_aside};

    config_.semihosting.on_open = [this](const std::filesystem::path& file, bool reads,
                                         bool writes) {
      if (reads) {
        files_read_.insert(file.lexically_normal());
      }
      if (writes) {
        files_written_.insert(file.lexically_normal());
      }
    };

    core_ = &board.add<cpu::Core>("cpu", config_, board.probe());
    core_->free_memory().end =
        abi::map::kDram.base +
        static_cast<std::uint64_t>(board.parameters().at("dram.size").number());
    board.add_master(core_->socket);
    core_->physical_timer.bind(board.interrupt(abi::irq::kPhysicalTimer, "physical timer"));
    core_->virtual_timer.bind(board.interrupt(abi::irq::kVirtualTimer, "virtual timer"));
    core_->secure_timer.bind(board.interrupt(abi::irq::kSecureTimer, "secure timer"));
  }

  void connect(Board& board) override {
    gic::Gic& controller = *board.find<gic::Gic>();
    core_->irq.bind(controller.irq.port);
    core_->fiq.bind(controller.fiq.port);
    if (is_timed_) {
      timing_.connect(board, *core_);
    }
  }

  void summarize(Summary& summary) override {
    summary.record().cpu.cycles = core_->cycles();
    summary.record().cpu.instructions = core_->instructions();
    if (!files_read_.empty() || !files_written_.empty()) {
      summary.record().files = {{files_read_.begin(), files_read_.end()},
                                {files_written_.begin(), files_written_.end()}};
    }
    // A run that is cut short leaves the core ahead of the kernel.
    summary.record().devices["cpu"].busy_seconds = to_seconds(std::min(core_->busy_time(), now()));
    timing_.summarize(summary);
  }

 private:
  cpu::Core::Config config_;
  double clock_ = static_cast<double>(config_.clock);
  double timer_clock_ = static_cast<double>(config_.timer_clock);
  cpu::Core* core_ = nullptr;
  CoreTiming timing_;
  std::set<std::string> files_read_;
  std::set<std::string> files_written_;
  /// A program that brings a timing model of its own registers it under this name.
  bool is_timed_ = !is_registered("timing");
};

}  // namespace

void add_cpu(DeviceList& devices) {
  devices.add<CpuSubsystem>("cpu");
}

}  // namespace edgevp::soc

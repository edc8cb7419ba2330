#include "platform/jobs/debugging.h"

#include <algorithm>
#include <deque>
#include <ranges>

#include "models/common/error.h"
#include "models/cpu/core.h"
#include "platform/debug/backtrace.h"
#include "platform/debug/gdb_server.h"
#include "platform/debug/profiler.h"
#include "platform/host/console.h"
#include "platform/host/files.h"
#include "platform/host/interruption.h"
#include "platform/host/process.h"
#include "platform/host/table.h"
#include "platform/host/units.h"
#include "platform/jobs/simulation.h"
#include "platform/soc/cores.h"

namespace edgevp::jobs {
namespace {

class GdbSession final : public Observer {
 public:
  explicit GdbSession(std::uint16_t port) : link_(port) {}

  void begin(Simulation& simulation) override {
    const std::vector<cpu::Core*> cores = soc::cores_of(simulation.board());
    const auto must_end = [timeout = simulation.options().timeout, watch = host::Stopwatch()] {
      return host::interrupted() || (timeout && watch.seconds() > *timeout);
    };
    server_ = std::make_unique<debug::GdbServer>(link_, cores.front()->processor(), must_end);
    for (cpu::Core* core : cores) {
      core->set_debugger(*server_);
    }
    host::notice(fmt::format("waiting for GDB; in another terminal, run\n  {}",
                             host::shell_join(gdb_command(simulation.programs()))));
  }

  void end(Simulation& simulation) override {
    const Ending& ending = simulation.ending();
    server_->report_exit(ending.firmware_status.value_or(exit_status(ending.status)),
                         ending.firmware_status ? "" : ending.message);
  }

 private:
  std::vector<std::string> gdb_command(const std::vector<std::filesystem::path>& programs) const {
    std::vector<std::string> words{"gdb-multiarch", "-q"};
    if (!programs.empty()) {
      words.push_back(absolute(programs.front()));
    }
    if (programs.size() > 1) {
      words.insert(words.end(), {"-ex", "set confirm off"});
    }
    for (const std::filesystem::path& program : programs | std::views::drop(1)) {
      words.insert(words.end(),
                   {"-ex", "add-symbol-file " + host::shell_quote(absolute(program).string())});
    }
    words.insert(words.end(), {"-ex", fmt::format("target remote 127.0.0.1:{}", link_.port())});
    return words;
  }

  debug::GdbLink link_;
  std::unique_ptr<debug::GdbServer> server_;
};

class FirmwareProfile final : public Observer {
 public:
  void begin(Simulation& simulation) override {
    for (cpu::Core* core : soc::cores_of(simulation.board())) {
      core->add_observer(profilers_.emplace_back(simulation.symbols()));
    }
  }

  void end(Simulation& simulation) override {
    debug::CallTree tree = profilers_.front().tree();
    for (const debug::Profiler& further : profilers_ | std::views::drop(1)) {
      tree.add(further.tree());
    }
    simulation.record().profile = dearest_functions(tree);
    for (std::size_t core = 0; core < simulation.record().cpu.cores.size(); ++core) {
      simulation.record().cpu.cores[core].profile = dearest_functions(profilers_[core].tree());
    }
    const bool is_estimate = simulation.options().timing == soc::TimingMode::fast;
    host::print_aside(
        fmt::format("\nSimulated cycles by function{}:\n{}\n",
                    is_estimate ? " (estimated; --timing detailed times every instruction)" : "",
                    table_of(simulation.record().profile)));
    try {
      host::write_file(simulation.out() / kFoldedProfileFile, tree.folded_stacks());
      host::write_file(simulation.out() / kCallgrindProfileFile, tree.callgrind());
    } catch (const InputError& error) {
      host::warning(error.what());
    }
  }

 private:
  static constexpr std::size_t kFunctionsInResult = 50;
  static constexpr std::size_t kFunctionsInTable = 15;
  static constexpr std::size_t kLongestName = 70;

  static std::vector<results::Function> dearest_functions(const debug::CallTree& tree) {
    std::vector<debug::CallTree::FunctionCost> costs = tree.by_function();
    double cycles = 0;
    for (const auto& cost : costs) {
      cycles += static_cast<double>(cost.own.cycles);
    }
    std::vector<results::Function> rows;
    for (const auto& cost : std::span(costs).first(std::min(costs.size(), kFunctionsInResult))) {
      rows.push_back({.function = std::string(cost.name),
                      .world = std::string(name(cost.world)),
                      .cycles = cost.own.cycles,
                      .share = static_cast<double>(cost.own.cycles) / cycles,
                      .total_share = static_cast<double>(cost.total.cycles) / cycles,
                      .instructions = cost.own.instructions,
                      .calls = cost.calls});
    }
    return rows;
  }

  static std::string table_of(const std::vector<results::Function>& rows) {
    const auto percent = [](double share) { return fmt::format("{:.1f}%", 100 * share); };
    host::Table table(
        {"own", "with callees", "cycles", "instructions", "calls", "world", "function"});
    for (std::size_t index = 0; index < std::min(rows.size(), kFunctionsInTable); ++index) {
      const results::Function& row = rows[index];
      const std::string& function = row.function;
      table.add(
          {percent(row.share), percent(row.total_share), host::show_count(row.cycles),
           host::show_count(row.instructions), host::show_count(row.calls.value_or(0)), row.world,
           function.size() > kLongestName ? function.substr(0, kLongestName) + "..." : function});
    }
    return table.text();
  }

  std::deque<debug::Profiler> profilers_;  ///< One for each core.
};

}  // namespace

std::string describe_cores(Simulation& simulation, Status status) {
  const std::vector<cpu::Core*> cores = soc::cores_of(simulation.board());
  const bool is_cut_short = status == Status::max_time || status == Status::timeout;
  std::string text;
  for (cpu::Core* core : cores) {
    cpu::Processor& processor = core->processor();
    const auto callers = [&](const cpu::Processor::Snapshot& site) {
      return debug::describe_callers(processor, site, simulation.programs(), simulation.symbols());
    };
    if (const auto site = processor.crash_site(); site && status == Status::fault) {
      text += fmt::format("\n{} crashed here:{}{}", core->basename(), callers(*site),
                          debug::describe_registers(*site));
    } else if (status == Status::deadlock || (is_cut_short && cores.size() > 1)) {
      text += fmt::format("\n{} {} here:{}", core->basename(), is_cut_short ? "was" : "waits",
                          callers(processor.snapshot()));
    }
  }
  return text;
}

std::shared_ptr<Observer> make_gdb_session(std::uint16_t port) {
  return std::make_shared<GdbSession>(port);
}

std::shared_ptr<Observer> make_firmware_profile() {
  return std::make_shared<FirmwareProfile>();
}

}  // namespace edgevp::jobs

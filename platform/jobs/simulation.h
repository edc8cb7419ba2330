#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "platform/formats/executables/elf.h"
#include "platform/host/stopwatch.h"
#include "platform/jobs/outcome.h"
#include "platform/jobs/output_folder.h"
#include "platform/jobs/run_log.h"
#include "platform/jobs/simulation_options.h"
#include "platform/jobs/step_clock.h"
#include "platform/jobs/sudden_end.h"
#include "platform/jobs/traffic_counters.h"
#include "platform/soc/board.h"
#include "platform/soc/loader.h"
#include "platform/soc/summary.h"

namespace edgevp::jobs {

/// Something that the host has put into memory.
struct Occupant {
  std::string name;
  std::uint64_t address;
  std::uint64_t bytes;
};

/// One run, from its options to its result.json. A job checks its input, calls `boot`, fills
/// memory, calls `run`, and adds its own files and keys; `simulate` does the rest.
class Simulation : public soc::Loader {
 public:
  /// Checks the platform and the output folder. Throws InputError.
  explicit Simulation(SimulationOptions options);

  const SimulationOptions& options() const { return options_; }
  const soc::Platform& platform() const { return *platform_; }
  const soc::Parameters& parameters() const { return platform_->parameters(); }

  /// Builds the board and loads the firmware. `setup` need only give what concerns the firmware.
  /// `uses_devices` is short for all or none of them in `setup.devices_in_use`.
  soc::Board& boot(const std::filesystem::path& firmware, soc::RunSetup setup = {},
                   std::optional<bool> uses_devices = std::nullopt);
  /// The same with no ELF file: the cores start in the boot flash, which the job fills.
  soc::Board& boot_from_flash(soc::RunSetup setup);
  soc::Board& board() override { return *board_; }
  std::uint64_t load(const std::filesystem::path& program) override;
  std::span<std::uint8_t> memory(std::uint64_t address, std::uint64_t bytes,
                                 std::string_view what) override;
  const formats::SymbolTable& symbols() const { return symbols_; }
  /// The ELF files that have been loaded, the firmware's own first.
  const std::vector<std::filesystem::path>& programs() const { return programs_; }
  /// The memory that those files take.
  const std::vector<Occupant>& segments() const { return segments_; }

  /// Takes over the output folder, whose earlier run is gone from then on. `run` calls it.
  const std::filesystem::path& out();
  /// Keeps a file that the run reads, should it be among the earlier run's.
  void spare(const std::filesystem::path& input) { folder_.spare(input); }

  /// Simulates to the end, however it comes. On Ctrl-C or --timeout, firmware that `heeds_stop` is
  /// asked through the monitor port and given some time; any other is stopped where it is.
  const Ending& run(bool heeds_stop = false);
  /// The Ctrl-C or --timeout that came during the run, if one did.
  const std::optional<Ending>& stop_request() const { return stop_request_; }
  const Ending& ending() const { return ending_; }
  /// Replaces the ending, when the job knows more about it.
  void set_ending(Ending ending) { ending_ = std::move(ending); }

  const StepClock& training() const { return training_; }
  const StepClock& evaluation() const { return evaluation_; }
  std::optional<double> figure(std::string_view name) const;

  /// Where the job puts its own keys. Its `layers`, if it lists them, get their times later.
  results::Result& record() { return summary_.record(); }
  Json& result() { return summary_.result(); }

 private:
  friend Outcome simulate(SimulationOptions options, const std::function<void(Simulation&)>& job);

  void check_platform();
  soc::Board& start(const formats::Executable& program, const std::filesystem::path& firmware,
                    soc::RunSetup setup, std::optional<bool> uses_devices);
  void load(const formats::Executable& program, const std::filesystem::path& path);
  std::optional<Ending> outside_request() const;
  /// Ends the run where the firmware is, and names the place.
  void halt(Ending ending);
  void advance();
  void add_step_times();
  Json assemble();

  host::Stopwatch stopwatch_;
  SimulationOptions options_;
  OutputFolder folder_;
  bool claimed_ = false;
  std::optional<soc::Platform> platform_;
  formats::SymbolTable symbols_;
  std::vector<std::filesystem::path> programs_;
  std::vector<Occupant> segments_;
  RunLog log_{symbols_};
  StepClock training_{abi::monitor::Stage::train};
  StepClock evaluation_{abi::monitor::Stage::evaluate};
  std::optional<TrafficCounters> traffic_;
  std::optional<soc::Board> board_;
  bool started_ = false;
  std::optional<Ending> stop_request_;
  Ending ending_;
  soc::Summary summary_;
  std::optional<SuddenEnd> sudden_end_;
};

/// Runs a job and writes result.json, whether the job succeeds, fails or throws.
Outcome simulate(SimulationOptions options, const std::function<void(Simulation&)>& job);

}  // namespace edgevp::jobs

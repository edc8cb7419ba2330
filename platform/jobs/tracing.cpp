#include "platform/jobs/tracing.h"

#include <csignal>
#include <set>

#include "platform/host/console.h"
#include "platform/host/files.h"
#include "platform/host/units.h"
#include "platform/jobs/simulation.h"
#include "platform/soc/cores.h"

namespace edgevp::jobs {
namespace {

constexpr std::array kTraceLevelNames{"none", "devices", "memory", "all"};

/// Every name that a record can have for its initiator, target or source.
std::vector<std::string> traced_devices(soc::Board& board) {
  std::set<std::string> names{"cache", "uncached", "unmapped", "firmware", "coherence"};
  for (const bus::Window& window : board.bus().windows()) {
    names.insert(window.name);
  }
  for (const auto& [id, driver] : board.interrupt_drivers()) {
    names.insert(driver);
  }
  for (const std::string& master : board.masters()) {
    names.insert(master);
  }
  return {names.begin(), names.end()};
}

trace::Subject subject_of(Simulation& simulation, const trace::Settings& settings) {
  soc::Board& board = simulation.board();
  const soc::RunSetup& setup = board.setup();
  trace::Subject subject{
      .header = {.level = kTraceLevelNames.at(static_cast<std::size_t>(setup.trace)),
                 .timing = name(setup.timing),
                 .filter = settings.window.text(),
                 .devices = traced_devices(board)},
      .names = {[&board](auto address) { return std::string(board.register_name(address)); },
                [&simulation](auto pc) { return simulation.symbols().describe(pc); }},
      .now = [] { return now(); },
      .interrupt_drivers = board.interrupt_drivers(),
      .records_memory = setup.trace >= soc::TraceLevel::memory,
      .starts_secure = setup.start_el == 3,
      .has_two_worlds = abi::map::kSecureRam.contains(setup.entry),
      .has_several_cores = soc::core_count(board.parameters()) > 1};
  for (const results::Layer& layer : simulation.record().layers) {
    subject.header.layers.push_back({static_cast<int>(layer.index), layer.type, layer.device});
  }
  return subject;
}

/// `trace` of result.json.
struct TraceResult {
  struct Stop {
    std::string reason;
    double sim_seconds = 0;
    std::string stage;
    results::Nullable<std::uint32_t> step;
    results::Nullable<int> layer;
    std::string phase;
    EDGEVP_KEYS(reason, sim_seconds, stage, step, layer, phase)
  };

  std::string level, window;
  results::Count records = 0, transactions = 0, withheld = 0, file_bytes = 0;
  bool complete = false;
  results::Nullable<Stop> stopped;
  EDGEVP_KEYS(level, window, records, transactions, withheld, file_bytes, complete, stopped)
};

TraceResult::Stop describe_stop(const trace::Writer& writer) {
  const trace::Span& span = writer.last_span();
  return {std::string(name(writer.progress().state)),
          to_seconds(writer.progress().until),
          std::string(name(span.stage)),
          span.step,
          span.has_layer() ? std::optional<int>(span.layer) : std::nullopt,
          std::string(name(span.phase))};
}

}  // namespace

void Tracing::check(Simulation& simulation) const {
  settings.window.check_names(traced_devices(simulation.board()));
}

void Tracing::begin(Simulation& simulation) {
  trace::Subject subject = subject_of(simulation, settings);
  settings.window.warn_of_missing_layers(subject.header.layers.size());
  // A limit on the size of files is to stop the trace, not the program.
  std::signal(SIGXFSZ, SIG_IGN);
  const std::filesystem::path file = simulation.out() / trace::kTraceFile;
  try {
    simulation.board().probe().add(recorder_.emplace(file, settings, std::move(subject)));
  } catch (const trace::DatabaseError& error) {
    std::error_code absent;
    std::filesystem::remove(file, absent);
    throw InputError("cannot create {}: {}", file.string(), error.what());
  }
}

void Tracing::end(Simulation& simulation) {
  if (!recorder_) {
    return;
  }
  simulation.board().probe().remove(*recorder_);
  recorder_->finish(simulation.record().status);
  const trace::Progress& progress = recorder_->writer().progress();
  const bool is_complete = progress.state == trace::State::complete;
  if (progress.state == trace::State::disk_full || progress.state == trace::State::write_error) {
    host::note_failed_write(trace::explain_stop(progress));
  }
  std::error_code unknown;
  const std::uint64_t bytes = file_size(simulation.out() / trace::kTraceFile, unknown);
  const std::uint64_t records = progress.transactions + progress.events;
  if (records == 0 && is_complete && !settings.window.text().empty()) {
    host::warning("the trace is empty: no record matches " + settings.window.text());
  }
  simulation.record().more.set(
      "trace",
      TraceResult{
          .level = kTraceLevelNames.at(static_cast<std::size_t>(simulation.options().trace)),
          .window = settings.window.text(),
          .records = records,
          .transactions = progress.transactions,
          .withheld = progress.withheld,
          .file_bytes = unknown ? 0 : bytes,
          .complete = is_complete,
          .stopped =
              is_complete ? std::nullopt : std::optional(describe_stop(recorder_->writer()))});
  simulation.record().remarks.push_back(
      fmt::format("Trace: {} records, which `edgevp trace` reads{}{}.", host::show_count(records),
                  is_complete ? "" : "; ", trace::explain_stop(progress)));
  recorder_.reset();
}

}  // namespace edgevp::jobs

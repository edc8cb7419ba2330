#include "platform/devices/pim/jobs/match.h"

#include <algorithm>

#include "models/common/error.h"
#include "platform/devices/pim/jobs/match_result.h"
#include "platform/formats/tables/series.h"
#include "platform/host/console.h"
#include "platform/host/files.h"
#include "platform/host/install.h"
#include "platform/host/units.h"
#include "platform/jobs/simulation.h"
#include "sw/devices/pim/kernel_file.h"
#include "sw/devices/pim/kernels/match.h"
#include "sw/plan/memory.h"

namespace edgevp::jobs {
namespace {

/// In a profile every bank has its own copy of these.
constexpr std::uint64_t kProfileBytesPerValue =
    sizeof(double) + sizeof(ProfileWindow) + sizeof(ProfileNeighbour);
constexpr std::uint64_t kMaxProfileValues = PIM_MRAM_BYTES / kProfileBytesPerValue;
constexpr std::uint64_t kMaxProfileCopyBytes = std::uint64_t{4} << 30;
/// A profile of more pairs than this takes the host a minute or more.
constexpr std::uint64_t kManyPairs = 100'000'000;

/// The files of a request, read and checked.
struct MatchInput {
  std::vector<double> series;
  std::vector<double> query;
  std::string kernel;
  std::uint32_t window = 0;
  std::uint32_t exclusion = 0;

  std::uint64_t window_count() const { return series.size() - window + 1; }
};

std::vector<double> read_values(const std::filesystem::path& path, const std::string& column,
                                std::string_view option) {
  formats::Notices notices;
  std::vector<double> values = formats::read_series(path, column, notices, option);
  std::ranges::for_each(notices, host::notice);
  return values;
}

std::string read_kernel(const std::filesystem::path& path) {
  // This says more about a wrong file than the check that the controller makes.
  formats::read_elf(path, formats::Machine::rv32);
  std::string file = host::read_file(path, abi::pim::kMaxKernelBytes);
  const abi::pim::KernelImage image(
      {reinterpret_cast<const std::uint8_t*>(file.data()), file.size()});
  if (const char* defect = image.defect()) {
    throw InputError("{} {}", path.string(), defect);
  }
  return file;
}

void read_query(const MatchRequest& request, MatchInput& input) {
  input.query = read_values(request.query, request.query_column, "--query-column");
  const std::size_t length = input.query.size();
  if (length > input.series.size()) {
    throw InputError("the query is longer than the series: {} has {} values, and {} has {}",
                     request.query.string(), host::show_count(length), request.series.string(),
                     host::show_count(input.series.size()));
  }
  if (length < abi::match::kMinWindow || length > abi::match::kMaxWindow) {
    throw InputError("{}: a query has from {} to {} values, and this one has {}",
                     request.query.string(), abi::match::kMinWindow,
                     host::show_count(abi::match::kMaxWindow), host::show_count(length));
  }
  input.window = length;
  if (!request.kernel.empty()) {
    input.kernel = read_kernel(request.kernel);
  }
}

void check_profile(const MatchRequest& request, const MatchInput& input, std::uint64_t banks) {
  const std::uint64_t values = input.series.size();
  const std::uint64_t least = std::uint64_t{input.window} + input.exclusion + 1;
  if (values < least) {
    throw InputError(
        "{} has {} values, and two windows of {} that start more than {} apart (--exclusion) need "
        "{}",
        request.series.string(), host::show_count(values), input.window, input.exclusion,
        host::show_count(least));
  }
  if (values > kMaxProfileValues) {
    throw InputError("{} has {} values, and a bank's MRAM holds a profile of at most {}",
                     request.series.string(), host::show_count(values),
                     host::show_count(kMaxProfileValues));
  }
  if (const std::uint64_t each = values * kProfileBytesPerValue;
      banks * each > kMaxProfileCopyBytes) {
    throw InputError(
        "each of {} banks would hold {} of this profile, and the limit is {} in all; use --set "
        "pim.banks={} or fewer",
        banks, host::show_bytes(each), host::show_bytes(kMaxProfileCopyBytes),
        kMaxProfileCopyBytes / each);
  }
  const std::uint64_t diagonals = values - least + 1;
  if (const std::uint64_t pairs = diagonals * (diagonals + 1) / 2; pairs > kManyPairs) {
    host::notice(fmt::format("this profile compares {} pairs of windows, which will take a while",
                             host::show_count(pairs)));
  }
}

MatchInput read_match_input(const MatchRequest& request, const soc::Parameters& parameters) {
  if (request.query.empty() != request.window.has_value()) {
    throw InputError("give --query FILE to find its best match, or --window M for the profile");
  }
  MatchInput input{.series = read_values(request.series, request.column, "--column")};
  if (request.window) {
    input.window = *request.window;
    input.exclusion = request.exclusion.value_or((input.window + 3) / 4);
    check_profile(request, input, static_cast<std::uint64_t>(parameters.at("pim.banks").number()));
  } else {
    read_query(request, input);
  }
  return input;
}

abi::match::Job& lay_out_match(Simulation& simulation, const MatchInput& input) {
  using abi::match::Job;
  Job& job = *new (simulation.memory(abi::job::kAddress, sizeof(Job), "the job").data())
                 Job{.window = input.window, .exclusion = input.exclusion};
  std::uint64_t next = abi::job::kRegionsAddress;
  const auto place = [&](std::uint64_t bytes, std::string_view what, const void* from = nullptr) {
    const std::span memory = simulation.memory(next, bytes, what);
    if (from != nullptr) {
      std::copy_n(static_cast<const std::uint8_t*>(from), bytes, memory.begin());
    }
    return abi::job::Region{std::exchange(next, next + plan::block_bytes(bytes)), bytes};
  };
  job.kernel = place(input.kernel.size(), "the kernel", input.kernel.data());
  job.query = place(input.query.size() * sizeof(double), "the query", input.query.data());
  job.series = place(input.series.size() * sizeof(double), "the series", input.series.data());
  job.shapes = place(2 * sizeof(double) * input.window, "the best match");
  job.profile = place(input.query.empty() ? input.window_count() * sizeof(abi::match::Hit) : 0,
                      "the profile");
  const std::uint64_t end =
      abi::map::kDram.base +
      static_cast<std::uint64_t>(simulation.parameters().at("dram.size").number());
  job.heap = {next, end - std::min(end, next)};
  return job;
}

template <typename Element>
std::span<const Element> view_output(Simulation& simulation, const abi::job::Region& region) {
  const std::span memory = simulation.memory(region.address, region.bytes, "the answer");
  return {reinterpret_cast<const Element*>(memory.data()), memory.size() / sizeof(Element)};
}

void run_match(const MatchRequest& request, Simulation& simulation) {
  const MatchInput input = read_match_input(request, simulation.parameters());
  for (const std::filesystem::path& file : {request.series, request.query, request.kernel}) {
    simulation.spare(file);
  }
  simulation.boot(host::share_dir() / "firmware/match.elf");
  abi::match::Job& job = lay_out_match(simulation, input);
  job.tasklets = request.tasklets;

  const Ending ending = simulation.run();
  simulation.set_ending({ending.status, ending.message});
  if (ending.status != Status::ok) {
    return;
  }
  const MatchResult found{job, input.series, view_output<double>(simulation, job.shapes),
                          view_output<abi::match::Hit>(simulation, job.profile)};
  simulation.record().more.set(results::Match::kKey, found.record());
  simulation.record().remarks.push_back(found.summary());
  if (!found.profile.empty()) {
    host::write_file(simulation.out() / kMatrixProfileFile, found.profile_csv());
  }
}

}  // namespace

Outcome match(const MatchRequest& request) {
  return simulate(request.simulation,
                  [&](Simulation& simulation) { run_match(request, simulation); });
}

}  // namespace edgevp::jobs

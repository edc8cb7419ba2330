#include "platform/devices/pim/jobs/match_result.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "platform/host/units.h"

namespace edgevp::jobs {
namespace {

constexpr std::size_t kMaxEnvelopePairs = 2000;
constexpr std::size_t kMaxShapeValues = 1000;

template <typename Element, typename Value>
results::Match::Envelope envelope(std::span<const Element> elements, Value value_of) {
  const std::size_t count = std::min(elements.size(), kMaxEnvelopePairs);
  results::Match::Envelope pairs;
  for (std::size_t stretch = 0; stretch < count; ++stretch) {
    double low = NAN;
    double high = NAN;
    for (std::size_t at = stretch * elements.size() / count;
         at < (stretch + 1) * elements.size() / count; ++at) {
      if (const double value = std::invoke(value_of, elements[at]); std::isfinite(value)) {
        low = std::fmin(low, value);
        high = std::fmax(high, value);
      }
    }
    pairs.push_back({low, high});
  }
  return pairs;
}

/// Evenly spaced values, the first and the last among them.
std::vector<double> thin_out(std::span<const double> shape) {
  const std::size_t count = std::min(shape.size(), kMaxShapeValues);
  std::vector<double> values;
  values.reserve(count);
  for (std::size_t each = 0; each < count; ++each) {
    values.push_back(shape[each * (shape.size() - 1) / (count - 1)]);
  }
  return values;
}

}  // namespace

results::Match MatchResult::record() const {
  const abi::match::Answer& answer = job.answer;
  results::Match result{.index = answer.best.index,
                        .distance = answer.best.distance,
                        .window = job.window,
                        .mode = profile.empty() ? "query" : "profile",
                        .series_length = series.size(),
                        .banks = answer.banks,
                        .tasklets = answer.tasklets,
                        .profile = envelope(profile, &abi::match::Hit::distance),
                        .series = envelope(series, std::identity{}),
                        .query = thin_out(shapes.first(job.window)),
                        .best = thin_out(shapes.last(job.window))};
  if (profile.empty()) {
    result.reranked = answer.reranked;
    result.kernel = {answer.kernel_index, answer.kernel_score};
  } else {
    result.neighbour = answer.neighbour;
    result.exclusion = job.exclusion;
    result.discord = {answer.discord.index, answer.discord.distance};
  }
  return result;
}

std::string MatchResult::summary() const {
  const abi::match::Answer& answer = job.answer;
  std::string text = fmt::format("Searched {} windows of {} values (banks: {}, tasklets: {})\n",
                                 host::show_count(series.size() - job.window + 1),
                                 host::show_count(job.window), answer.banks, answer.tasklets);
  if (job.kernel.bytes != 0) {
    text += fmt::format("The kernel gave its lowest score, {}, to the window at {}\n",
                        answer.kernel_score, answer.kernel_index);
  }
  if (profile.empty()) {
    text += fmt::format("Windows re-ranked on the core: {}\n", host::show_count(answer.reranked));
  }
  return text;
}

std::string MatchResult::profile_csv() const {
  std::string text = "index,distance,neighbour\n";
  for (std::size_t index = 0; index < profile.size(); ++index) {
    const auto [distance, neighbour] = profile[index];
    text += neighbour == abi::match::kNoWindow
                ? fmt::format("{},,\n", index)
                : fmt::format("{},{},{}\n", index, distance, neighbour);
  }
  return text;
}

}  // namespace edgevp::jobs

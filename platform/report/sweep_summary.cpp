#include "platform/report/sweep_summary.h"

#include <fmt/format.h>

#include "platform/host/table.h"
#include "platform/host/units.h"
#include "platform/report/headlines.h"
#include "platform/report/sweep_tables.h"

namespace edgevp::report {
namespace {

constexpr std::size_t kMaxRows = 30;
constexpr std::size_t kMaxFailures = 10;

std::string ranked_table(const results::Result& result) {
  const Ranking ranked = ranking(result, kMaxRows);
  const std::string table = ranked.sheet.text();
  return fmt::format(
      "{}\n{}{}\n\n", table.substr(0, table.find_last_not_of('\n') + 1),
      ranked.hidden > 0 ? fmt::format("... and {} more in points.csv\n", ranked.hidden) : "",
      ranking_note(result));
}

std::string note_lines(const std::vector<std::string>& lines) {
  return lines.empty() ? "" : fmt::format("{}\n\n", fmt::join(lines, "\n"));
}

std::string effect_table(const results::Result& result) {
  Sheet sheet({"varied", "effect",
               result.firmware.empty() ? "mean time a sample, by value" : "mean time, by value"});
  for (const results::Effect& effect : result.effects) {
    std::vector<std::string> values;
    values.reserve(effect.values.size());
    for (const auto& value : effect.values) {
      values.push_back(
          fmt::format("{}: {}", value.value, host::show_seconds(value.mean_sample_seconds)));
    }
    if (values.size() > kMaxRows) {
      values.erase(values.begin() + kMaxRows / 2, values.end() - kMaxRows / 2);
      values.insert(values.begin() + kMaxRows / 2, "...");
    }
    sheet.add({effect.key, show_ratio(effect.ratio), fmt::to_string(fmt::join(values, ", "))});
  }
  return sheet.text();
}

}  // namespace

std::string sweep_summary(const results::Result& result, const std::filesystem::path& out) {
  const results::Point best = result.best.value_or(results::Point{});
  return ranked_table(result) + note_lines(flip_lines(result, kMaxRows)) +
         note_lines(failure_lines(result, kMaxFailures)) + effect_table(result) +
         host::labelled_line("Best", point_name(best)) +
         (result.bottleneck
              ? host::labelled_line("Bottleneck", bottleneck_sentence(*result.bottleneck))
              : "") +
         host::labelled_line("Repeat it", best.command) +
         host::labelled_line(
             "Simulations",
             fmt::format("{}, of which {} were kept from before; {}", result.simulations,
                         result.reused, host::show_seconds(result.host_seconds.value_or(0)))) +
         host::labelled_line("Output", out.string());
}

}  // namespace edgevp::report

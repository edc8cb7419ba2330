#include "platform/report/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "platform/host/process.h"
#include "platform/report/cards.h"
#include "platform/report/headlines.h"
#include "platform/report/page.h"
#include "platform/report/run_tables.h"

namespace edgevp::report {
namespace {

using Runs = std::vector<NamedResult>;

/// What one run has in one row.
struct Entry {
  std::string row;
  std::string text;
  double cost = 0;  ///< If set, it is compared with the first run's.
};

using Entries = std::vector<Entry>;

Cell compared_cell(const Entry& entry, const Entry& first) {
  if (&entry == &first || entry.cost <= 0 || first.cost <= 0) {
    return entry.text;
  }
  const std::string ratio = fmt::format(" ({})", show_ratio(entry.cost / first.cost));
  return {entry.text + ratio, Markup(entry.text) + styled("span", "aside", ratio)};
}

/// A column for each run, and a row for whatever any of them has.
Sheet side_by_side(const Runs& runs, const char* corner,
                   Entries (*entries_of)(const results::Result&), bool only_differences = false) {
  std::vector<std::string> header{corner};
  std::vector<std::string> order;
  std::map<std::string, Entries> rows;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    header.push_back(runs[run].name);
    for (const Entry& entry : entries_of(runs[run].result)) {
      const auto [row, is_new] = rows.try_emplace(entry.row, runs.size(), Entry{.text = "-"});
      row->second[run] = entry;
      if (is_new) {
        order.push_back(entry.row);
      }
    }
  }
  Sheet sheet(header);
  for (const std::string& name : order) {
    const Entries& row = rows[name];
    if (only_differences && std::ranges::count(row, row[0].text, &Entry::text) == std::ssize(row)) {
      continue;
    }
    std::vector<Cell> cells{name};
    for (const Entry& entry : row) {
      cells.push_back(compared_cell(entry, row[0]));
    }
    sheet.add(cells);
  }
  return sheet;
}

Entries figure_entries(const results::Result& result) {
  Entries entries{{"Status", result.status}};
  for (const Headline& headline : headlines(result)) {
    entries.push_back({headline.label, headline.value, headline.cost});
  }
  return entries;
}

Entries layer_entries(const results::Result& result) {
  Entries entries;
  for (const results::Layer& layer : result.layers) {
    if (const double seconds = layer.seconds(); seconds > 0) {
      entries.push_back({"layer " + layer_name(layer),
                         fmt::format("{}: {}", layer.device, host::show_seconds(seconds)),
                         seconds});
    }
  }
  return entries;
}

Entries traffic_entries(const results::Result& result) {
  Entries entries;
  for (const auto& [name, device] : main_devices(result)) {
    const auto bytes = static_cast<double>(device.bytes_read + device.bytes_written);
    entries.push_back(
        {name, estimate_mark(device) + host::show_quantity(bytes, host::Dimension::size), bytes});
  }
  return entries;
}

Entries setting_entries(const results::Result& result) {
  Entries entries{{"command", title_of(result)},
                  {"version", result.version},
                  {"platform", result.platform},
                  {"timing", result.timing}};
  for (const auto& [key, value] : {std::pair{"steps", result.steps},
                                   {"batch", result.batch},
                                   {"seed", result.seed},
                                   {"test_samples", result.test_samples}}) {
    if (value) {
      entries.push_back({key, std::to_string(*value)});
    }
  }
  for (const results::Layer& layer : result.layers) {
    entries.push_back({fmt::format("layer {} on", layer.index), layer.device});
  }
  for (const auto& [key, value] : result.parameters) {
    entries.push_back({key, value});
  }
  return entries;
}

struct ComparedTable {
  const char* id;
  const char* title;
  Sheet sheet;
  std::string if_empty;
};

std::array<ComparedTable, 4> compared_tables(const Runs& runs) {
  return {{{"figures", "Headline figures", side_by_side(runs, "figure", figure_entries)},
           {"differences", "Settings and parameters that differ",
            side_by_side(runs, "setting", setting_entries, true),
            "The settings and parameters are the same."},
           {"layer-table", "Time of one step, or batch", side_by_side(runs, "", layer_entries)},
           {"traffic", "Bus traffic of the whole run (~ marks an estimate)",
            side_by_side(runs, "device", traffic_entries)}}};
}

Markup phase_chart(const Runs& runs) {
  std::vector<Bar> bars;
  for (const auto& [name, result] : runs) {
    std::vector<Part> phases = phases_of({});
    for (const results::Layer& layer : result.layers) {
      const std::vector<Part> own = phases_of(layer);
      for (std::size_t phase = 0; phase < own.size(); ++phase) {
        phases[phase].value += own[phase].value;
      }
    }
    phases.insert(phases.begin(),
                  {"input", phase_colour("input"), result.input_seconds.value_or(0)});
    const double whole = std::max(sum_of(phases), result.step_seconds.value_or(0));
    bars.push_back({name, "", phases, whole > 0 ? host::show_seconds(whole) : "-"});
  }
  return bar_chart({"phase-times", "Time of each run's step, by phase"}, host::Dimension::time,
                   bars);
}

}  // namespace

std::string comparison_text(const Runs& runs) {
  std::string text;
  for (const auto& [id, title, sheet, if_empty] : compared_tables(runs)) {
    text += sheet.empty() && !if_empty.empty() ? if_empty + "\n\n" : sheet.text(title);
  }
  return text;
}

std::string comparison_page(const Runs& runs) {
  std::vector<Series> losses;
  Markup commands;
  for (const auto& [name, result] : runs) {
    losses.push_back(
        loss_series(result.loss.value_or(std::vector<double>{}), name, nth_colour(losses.size()))
            .back());
    losses.front().wide = true;
    commands +=
        styled("p", "",
               styled("strong", "", name + ": ") + command_words(host::shell_join(result.command)));
  }
  const auto table_card = [&runs](const ComparedTable& table, const Markup& chart = {}) {
    return card(
        table.id, table.title, runs.size() == 2 && chart.empty() ? Width::half : Width::full,
        chart + (table.sheet.empty() ? styled("p", "", table.if_empty) : table.sheet.html()));
  };
  const auto [figures, differences, layers, traffic] = compared_tables(runs);
  const Markup cards = table_card(figures) + table_card(differences) +
                       table_card(layers, phase_chart(runs)) +
                       card("loss", "Loss", Width::half, loss_plot(losses)) + table_card(traffic);
  const std::string title = fmt::format("Comparing {} runs", runs.size());
  return page(title, styled("h1", "", title) + commands, cards,
              fmt::format("Times are simulated. A ratio is to {}.", runs.front().name));
}

}  // namespace edgevp::report

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "models/common/error.h"
#include "platform/report/cards.h"
#include "platform/report/headlines.h"
#include "platform/report/page.h"
#include "platform/report/sweep_tables.h"

namespace edgevp::report {
namespace {

using host::Dimension;

constexpr std::size_t kMostBars = 40;

/// The points that succeeded. They are plotted by the time of a step, unless their batches differ.
struct TimedPoints {
  explicit TimedPoints(const results::Result& result) : all(ranked_points(result)) {
    std::erase_if(all, [](const results::Point& point) {
      return point.sim_seconds.value_or(
                 std::min(point.step_seconds.value_or(0), point.sample_seconds.value_or(0))) <= 0;
    });
    by_sample = std::ranges::any_of(
        all, [this](const results::Point& point) { return point.batch != all.front().batch; });
    title = !result.firmware.empty() ? "time of the run"
            : by_sample              ? "time of a sample"
            : result.inference       ? "time of a batch"
                                     : "time of a step";
  }

  double seconds(const results::Point& point) const {
    return point.sim_seconds.value_or(
        (by_sample ? point.sample_seconds : point.step_seconds).value_or(0));
  }

  bool differ_in(FigureOf figure) const {
    std::set<double> values;
    for (const results::Point& point : all) {
      if (const std::optional<double> known = figure(point)) {
        values.insert(*known);
      }
    }
    return values.size() > 1;
  }

  std::vector<results::Point> all;
  bool by_sample = false;
  std::string title;
};

PlotAxis time_axis(const std::string& title, const std::vector<Series>& all) {
  constexpr double kWidestLinear = 10;
  double least = HUGE_VAL;
  double greatest = 0;
  for (const Series& series : all) {
    for (const Datum& datum : series.data) {
      least = std::min(least, datum.y);
      greatest = std::max(greatest, datum.y);
    }
  }
  return {
      title,
      greatest > kWidestLinear * least ? PlotAxis::Range::logarithmic : PlotAxis::Range::from_zero,
      Dimension::time};
}

Markup pareto_card(const TimedPoints& points, const std::string& id, FigureOf figure,
                   const PlotAxis& axis, double factor) {
  constexpr std::size_t kMostLabels = 8;
  if (!points.differ_in(figure)) {
    return {};
  }
  std::vector<Series> all{{"beaten by another point", kGrey, Series::Shape::dots},
                          {"on the Pareto front", kBlue, Series::Shape::dots}};
  for (const results::Point& point : points.all) {
    if (const std::optional<double> known = figure(point)) {
      std::vector<Datum>& data = all[point.pareto ? 1 : 0].data;
      const std::string name = point_name(point);
      const double value = *known * factor;
      const bool is_labelled =
          points.all.size() <= kMostLabels || (point.pareto && data.size() < kMostLabels);
      data.push_back({value, points.seconds(point),
                      fmt::format("{}: {}, {} {}", name, host::show_seconds(points.seconds(point)),
                                  axis.title, host::show_quantity(value, axis.dimension)),
                      is_labelled ? name : ""});
    }
  }
  const std::string title = "Time against " + axis.title;
  return card(id + "-card", title, Width::half,
              plot({id, title}, axis, time_axis(points.title, all), all),
              "The front is of time, secure memory and accuracy together.");
}

Markup leaders_card(const TimedPoints& points) {
  constexpr std::size_t kMostLeaders = 10;
  std::vector<Bar> bars;
  for (std::size_t index = 0; index < std::min(points.all.size(), kMostLeaders); ++index) {
    const results::Point& point = points.all[index];
    std::string label = point.placement;
    std::string values;
    for (const auto& [key, value] : point.parameters) {
      values += (values.empty() ? "" : ", ") + value;
    }
    bars.push_back({label,
                    values,
                    {{points.title, kBlue, points.seconds(point)}},
                    host::show_seconds(points.seconds(point))});
  }
  return card("leaders-card", "Fastest points", Width::half,
              bar_chart({"leaders", "Time of the fastest points"}, Dimension::time, bars));
}

/// One --vary.
struct VariedKey {
  VariedKey(const results::Effect& effect, const TimedPoints& points) : key(effect.key) {
    // A placement may have been written in many ways, and a point has the usual one.
    std::vector<std::string> spelt;
    if (key == "place") {
      std::ranges::transform(points.all, std::back_inserter(spelt),
                             [this](const results::Point& point) { return value_at(point); });
    } else {
      std::ranges::transform(effect.values, std::back_inserter(spelt),
                             &results::Effect::Value::value);
    }
    std::ranges::copy_if(spelt, std::back_inserter(values),
                         [seen = std::set<std::string>()](const std::string& value) mutable {
                           return seen.insert(value).second;
                         });
  }

  std::string value_at(const results::Point& point) const {
    const std::size_t layer = std::strtoul(key.c_str(), nullptr, 10);
    return point.parameters.find(key).value_or(key == "place"               ? point.placement
                                               : layer < point.place.size() ? point.place[layer]
                                                                            : "");
  }

  std::string name_of(const std::string& value) const {
    return key == "place" ? value : key + '=' + value;
  }

  std::string key;
  std::vector<std::string> values;
};

/// The values as numbers, in their order; nothing if they are words.
std::optional<PlotAxis> numeric_axis(const VariedKey& varied) {
  for (const Dimension dimension : {Dimension::none, Dimension::frequency, Dimension::time,
                                    Dimension::size, Dimension::bandwidth}) {
    try {
      PlotAxis axis{varied.key, PlotAxis::Range::exact, dimension};
      for (const std::string& value : varied.values) {
        axis.ticks.push_back({host::parse_quantity(value, dimension), value});
      }
      return axis;
    } catch (const InputError&) {
      continue;
    }
  }
  return std::nullopt;
}

/// A time for each value of one key, or zero where no point has that value.
struct EffectLine {
  std::string name;
  std::vector<double> seconds;
};

/// With one other key, the best time for each of its values; otherwise, the best and the mean.
std::vector<EffectLine> effect_lines(const TimedPoints& points, const VariedKey& varied,
                                     const VariedKey* other) {
  std::map<std::pair<std::string, std::string>, std::vector<double>> times;
  for (const results::Point& point : points.all) {
    times[{other != nullptr ? other->value_at(point) : "", varied.value_at(point)}].push_back(
        points.seconds(point));
  }
  const auto line = [&](std::string name, const std::string& group, const auto& reduce) {
    EffectLine made{std::move(name)};
    for (const std::string& value : varied.values) {
      const auto found = times.find({group, value});
      made.seconds.push_back(found == times.end() ? 0 : reduce(found->second));
    }
    return made;
  };
  const auto best = [](const std::vector<double>& all) { return std::ranges::min(all); };
  const auto mean = [](const std::vector<double>& all) {
    double logarithms = 0;
    for (const double seconds : all) {
      logarithms += std::log(seconds);
    }
    return std::exp(logarithms / static_cast<double>(all.size()));
  };
  if (other == nullptr) {
    return times.size() == points.all.size()
               ? std::vector{line("", "", best)}
               : std::vector{line("best point", "", best), line("geometric mean", "", mean)};
  }
  std::vector<EffectLine> lines;
  const std::size_t count = std::min(other->values.size(), kPalette.size());
  for (std::size_t index = 0; index < count; ++index) {
    const std::string& value =
        other->values[index * (other->values.size() - 1) / std::max<std::size_t>(count - 1, 1)];
    lines.push_back(line(other->name_of(value), value, best));
  }
  return lines;
}

Markup effect_plot(const Canvas& canvas, const std::string& title, PlotAxis axis,
                   const std::vector<EffectLine>& lines) {
  constexpr std::size_t kMostTicks = 10;
  std::vector<Series> all;
  for (const EffectLine& line : lines) {
    Series series{line.name, nth_colour(all.size())};
    for (std::size_t index = 0; index < line.seconds.size(); ++index) {
      if (const double seconds = line.seconds[index]; seconds > 0) {
        series.data.push_back(
            {axis.ticks[index].value, seconds,
             fmt::format("{}={}{}{}: {}", axis.title, axis.ticks[index].label,
                         line.name.empty() ? "" : ", ", line.name, host::show_seconds(seconds))});
      }
    }
    std::ranges::sort(series.data, {}, &Datum::x);
    all.push_back(std::move(series));
  }

  // A logarithmic axis suits values whose median is nearer their geometric middle.
  std::ranges::sort(axis.ticks, {}, &Tick::value);
  const std::size_t count = axis.ticks.size();
  const double low = axis.ticks.front().value;
  const double high = axis.ticks.back().value;
  const double median = (axis.ticks[count / 2].value + axis.ticks[(count - 1) / 2].value) / 2;
  if (low > 0 && high >= 4 * low && median < (std::sqrt(low * high) + (low + high) / 2) / 2) {
    axis.range = PlotAxis::Range::logarithmic;
  }
  axis.ticks.resize(count <= kMostTicks ? count : 0);
  return plot(canvas, axis, time_axis(title, all), all);
}

Markup effect_bars(const Canvas& canvas, const std::string& title, const VariedKey& varied,
                   const std::vector<EffectLine>& lines) {
  std::vector<Bar> bars;
  for (std::size_t index = 0; index < varied.values.size() && bars.size() < kMostBars; ++index) {
    for (std::size_t line = 0; line < lines.size(); ++line) {
      const double seconds = lines[line].seconds[index];
      bars.push_back(
          {line == 0 ? varied.name_of(varied.values[index]) : "",
           "",
           {{lines[line].name.empty() ? title : lines[line].name, nth_colour(line), seconds}},
           seconds > 0 ? host::show_seconds(seconds) : "-"});
    }
  }
  return bar_chart(canvas, Dimension::time, bars);
}

Markup effect_card(const results::Effect& effect, const TimedPoints& points,
                   const VariedKey& varied, const VariedKey* other) {
  if (varied.values.size() < 2) {
    return {};
  }
  Canvas canvas{"effect-" + varied.key, "Effect of " + varied.key};
  std::ranges::replace_if(
      canvas.id, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; },
      '-');
  const std::vector<EffectLine> lines = effect_lines(points, varied, other);
  const std::optional<PlotAxis> axis = numeric_axis(varied);
  const bool is_cut = (!axis && (varied.values.size() - 1) * lines.size() >= kMostBars) ||
                      (other != nullptr && other->values.size() > lines.size());
  return card(canvas.id + "-card", canvas.description, Width::half,
              axis ? effect_plot(canvas, points.title, *axis, lines)
                   : effect_bars(canvas, points.title, varied, lines),
              fmt::format("On average, its slowest value takes {} the time of its fastest.{}",
                          show_ratio(effect.ratio),
                          is_cut ? " Only some values are drawn; points.csv has all." : ""));
}

}  // namespace

Markup sweep_plot_cards(const results::Result& result) {
  const TimedPoints points(result);
  const std::vector<results::Effect>& effects = result.effects;
  std::vector<VariedKey> keys;
  keys.reserve(effects.size());
  for (const results::Effect& effect : effects) {
    keys.emplace_back(effect, points);
  }
  Markup cards = effects.empty() && result.firmware.empty() ? leaders_card(points) : Markup();
  for (std::size_t index = 0; index < keys.size(); ++index) {
    cards += effect_card(effects[index], points, keys[index],
                         keys.size() == 2 ? &keys[1 - index] : nullptr);
  }
  using Range = PlotAxis::Range;
  return cards +
         pareto_card(points, "pareto", figure_of<&results::Point::secure_bytes>,
                     {"secure memory", Range::from_zero, Dimension::size}, 1) +
         pareto_card(points, "pareto-accuracy", figure_of<&results::Point::test_accuracy>,
                     {"test accuracy (%)", Range::rounded}, 100) +
         pareto_card(points, "pareto-rmse", figure_of<&results::Point::test_rmse>,
                     {"test RMSE", Range::rounded}, 1);
}

}  // namespace edgevp::report

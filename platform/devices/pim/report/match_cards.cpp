#include "platform/devices/pim/report/match_cards.h"

#include <fmt/core.h>

#include "platform/report/page.h"
#include "platform/report/plot.h"
#include "platform/report/sections.h"

namespace edgevp::report {
namespace {

/// [low, high] pairs that cover `length` samples evenly.
Series envelope(const results::Match::Envelope& all, double length) {
  Series band{.shape = Series::Shape::band};
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (const auto& pair = all[index]; pair.size() == 2 && std::isfinite(pair[0] + pair[1])) {
      band.data.push_back(
          {.x = length * static_cast<double>(index) / static_cast<double>(all.size()),
           .y = pair[0],
           .top = pair[1]});
    }
  }
  return band;
}

/// Values that cover `length` samples evenly.
Series window_line(const std::vector<double>& all, double length, const char* name,
                   const char* colour) {
  Series line{name, colour};
  line.data.reserve(all.size());
  for (std::size_t index = 0; index < all.size(); ++index) {
    line.data.push_back({length * static_cast<double>(index) / static_cast<double>(all.size()),
                         std::isfinite(all[index]) ? all[index] : 0});
  }
  return line;
}

/// The windows that were found, behind `band`.
std::vector<Series> with_findings(const results::Match& match, double length, const Series& band) {
  std::vector<Series> all;
  const auto add = [&](std::optional<results::Count> start, const char* name, const char* colour) {
    if (start) {
      const std::string text = fmt::format("{} at {}", name, host::show_count(*start));
      all.push_back(
          {text,
           colour,
           Series::Shape::stretch,
           {{static_cast<double>(*start), 0, text}, {static_cast<double>(*start) + length}}});
    }
  };
  add(match.index, "best match", kOrange);
  add(match.neighbour, "its neighbour", kGreen);
  add(match.discord ? std::optional(match.discord->index) : std::nullopt, "discord", kRed);
  all.push_back(band);
  return all;
}

std::vector<Headline> match_headlines(const results::Result& result) {
  const auto match = result.more.find<results::Match>(results::Match::kKey);
  if (!match) {
    return {};
  }
  const std::optional<results::Count> neighbour = match->neighbour;
  std::vector<Headline> all{
      {"index", neighbour ? "Closest pair" : "Best match",
       host::show_count(match->index) + (neighbour ? " and " + host::show_count(*neighbour) : ""),
       fmt::format("{} of {}", neighbour ? "starts of windows" : "start of a window",
                   host::show_count(match->window))},
      {"distance", "Distance", fmt::format("{:.5g}", match->distance), "z-normalised Euclidean"}};
  if (match->discord) {
    all.push_back({"discord", "Discord", host::show_count(match->discord->index),
                   fmt::format("{:.5g} from its nearest window", match->discord->distance)});
  }
  return all;
}

Markup cards_if_matched(const results::Result& result) {
  const auto match = result.more.find<results::Match>(results::Match::kKey);
  return match ? match_cards(*match) : Markup();
}

const bool kMatchSection =
    register_section("match", {Section::Place::top, cards_if_matched, match_headlines});

}  // namespace

Markup match_cards(const results::Match& match) {
  using Range = PlotAxis::Range;
  if (match.series.empty()) {
    return {};
  }
  const auto length = static_cast<double>(match.series_length);
  const auto window = static_cast<double>(match.window);
  const auto along = [](const char* title) {
    return PlotAxis{.title = title, .range = Range::exact, .whole = true};
  };
  const Markup series =
      plot({"match-series", "The series, with its match", kFullWidth}, along("sample"),
           {"value", Range::rounded}, with_findings(match, window, envelope(match.series, length)));
  const Markup windows =
      plot({"match-window", "The best match over what it matches"}, along("sample of the window"),
           {"z-normalised value", Range::rounded},
           {window_line(match.query, window, match.neighbour ? "its neighbour" : "query", kGreen),
            window_line(match.best, window, "best match", kOrange)});
  const Markup profile =
      plot({"match-profile", "The matrix profile"}, along("start of the window"),
           {"distance to the nearest other window"},
           with_findings(match, 0, envelope(match.profile, length - window + 1)));
  return card("series", "Series", Width::full, styled("div", "scrolls", series)) +
         card("window", "Best match", Width::half, windows) +
         card("matrix-profile", "Matrix profile", Width::half, profile);
}

}  // namespace edgevp::report

#include <fmt/core.h>

#include "platform/host/units.h"
#include "platform/report/cards.h"
#include "platform/report/page.h"
#include "platform/report/run_tables.h"
#include "platform/report/sections.h"

namespace edgevp::report {
namespace {

Markup memory_card(const results::Result& result) {
  const results::Secure secure = result.secure.value_or(results::Secure{});
  if (secure.calls == 0) {
    return {};
  }
  std::vector<Bar> bars;
  const auto add_bar = [&bars](std::string label, const char* colour, std::uint64_t bytes) {
    bars.push_back({std::move(label),
                    "",
                    {{"", colour, static_cast<double>(bytes)}},
                    host::show_bytes(bytes)});
  };
  for (const results::Layer& layer : result.layers) {
    if (layer.secure_bytes) {
      add_bar(layer_name(layer), device_colour("secure"), *layer.secure_bytes);
    }
  }
  add_bar("peak of the heap", kGrey, secure.peak_bytes);

  Sheet facts({"in the whole run", ""});
  facts.add({"calls", host::show_count(secure.calls)});
  facts.add({"world switches", host::show_count(secure.world_switches.value_or(0))});
  facts.add({"copied in", host::show_bytes(secure.bytes_in.value_or(0))});
  facts.add({"copied out", host::show_bytes(secure.bytes_out.value_or(0))});
  facts.add({"accesses refused", host::show_count(secure.violations)});
  std::string note =
      fmt::format("The secure heap has {}.", host::show_bytes(secure.memory_bytes.value_or(0)));
  if (secure.overhead_seconds) {
    note += fmt::format(" Copying and switching worlds add {} to a {}, or {}.",
                        host::show_seconds(*secure.overhead_seconds), period_of(result),
                        show_percent(secure.overhead.value_or(0)));
  }
  return card(
      "secure", "Secure memory", Width::half,
      bar_chart({"secure-memory", "Secure memory of each layer"}, host::Dimension::size, bars) +
          facts.html(),
      note);
}

Markup edge_card(const results::Result& result) {
  if (!result.secure || result.secure->crossings.empty()) {
    return {};
  }
  Sheet sheet({"tensor", "values", "delta", "size in a pass"});
  for (const results::Crossing& crossing : result.secure->crossings) {
    const auto index = static_cast<std::size_t>(crossing.layer);
    sheet.add({crossing.layer < 0             ? "the network's input"
               : index < result.layers.size() ? layer_name(result.layers[index])
                                              : std::to_string(index),
               crossing.values, crossing.delta, host::show_bytes(crossing.bytes)});
  }
  return card("secure-edge", "Tensors that cross the secure world's edge", Width::half,
              sheet.html(),
              "They go in or out in clear. The normal world sees no other tensor of the part.");
}

Markup secure_cards(const results::Result& result) {
  return memory_card(result) + edge_card(result);
}

const bool kSecureSection = register_section("secure", {Section::Place::half_width, secure_cards});

}  // namespace
}  // namespace edgevp::report

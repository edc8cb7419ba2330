#include "platform/devices/pim/results.h"
#include "platform/report/page.h"
#include "platform/report/plot.h"
#include "platform/report/sections.h"
#include "platform/report/sheet.h"

namespace edgevp::report {
namespace {

Markup pim_card(const results::Result& result) {
  const auto pim = result.more.find<results::Pim>("pim").value_or(results::Pim{});
  std::vector<Bar> bars;
  for (const auto& [label, seconds] : {std::pair{"to the banks", pim.to_banks_seconds},
                                       {"in kernels", pim.kernel_seconds},
                                       {"from the banks", pim.from_banks_seconds}}) {
    bars.push_back({label, "", {{"", device_colour("pim"), seconds}}, host::show_seconds(seconds)});
  }
  const Markup chart =
      bar_chart({"pim-times", "Time in kernels and transfers"}, host::Dimension::time, bars);
  Sheet facts({"in the whole run", ""});
  facts.add({"launches", host::show_count(pim.launches)});
  facts.add({"banks", host::show_count(pim.banks)});
  facts.add({"use of the pipelines", show_percent(pim.utilisation)});
  facts.add({"sent to the banks", host::show_bytes(pim.bytes_to_banks)});
  facts.add({"received from them", host::show_bytes(pim.bytes_from_banks)});
  return card("pim", "Processing in memory", Width::half,
              chart.empty() ? chart : chart + facts.html());
}

const bool kPimSection = register_section("pim", {Section::Place::half_width, pim_card});

}  // namespace
}  // namespace edgevp::report

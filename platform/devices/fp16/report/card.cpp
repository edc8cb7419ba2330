#include <fmt/core.h>

#include "platform/devices/fp16/results.h"
#include "platform/host/units.h"
#include "platform/report/page.h"
#include "platform/report/run_tables.h"
#include "platform/report/sections.h"

namespace edgevp::report {
namespace {

Markup fp16_card(const results::Result& result) {
  Sheet sheet({"layer", "type", "array use", "", "bound", "busy", "converting", "read", "written",
               "overflows"});
  for (const results::Layer& layer : result.layers) {
    const auto use = layer.more.find<results::Fp16Use>("fp16");
    if (!use) {
      continue;
    }
    sheet.add({std::to_string(layer.index), layer.type, show_percent(use->utilization),
               share_meter(use->utilization), use->bound,
               host::show_seconds(use->busy_seconds.value_or(0)),
               host::show_seconds(use->convert_seconds),
               host::show_bytes(use->bytes_read.value_or(0)),
               host::show_bytes(use->bytes_written.value_or(0)), host::show_count(use->overflows)});
  }
  return card("fp16", "FP16 engine", Width::full, sheet.html(),
              fmt::format("Totals over every {}. Array use is the share of the multipliers' cycles "
                          "that did useful work.",
                          period_of(result)));
}

const bool kFp16Section = register_section("fp16", {Section::Place::full_width, fp16_card});

}  // namespace
}  // namespace edgevp::report

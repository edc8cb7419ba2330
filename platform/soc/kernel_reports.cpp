#include "platform/soc/kernel_reports.h"

#include <fmt/core.h>

#include "models/common/kernel.h"
#include "platform/host/console.h"

namespace edgevp::soc {
namespace {

Probe* report_listener = nullptr;

void show_report(const sc_core::sc_report& report) {
  const std::string type = report.get_msg_type();
  const std::string text = fmt::format("{}: {}", type, report.get_msg());
  if (report.get_severity() == sc_core::SC_INFO) {
    if (!type.starts_with("/OSCI/SystemC") && !type.starts_with("/IEEE_Std_1666")) {
      host::notice(text);
    }
  } else if (report_listener != nullptr) {
    report_listener->warning(
        {.time = now(), .device = type, .cause = report.get_msg(), .kind = "report"});
  } else {
    host::warning(text);
  }
}

void handle_report(const sc_core::sc_report& report, const sc_core::sc_actions& actions) {
  if ((actions & (sc_core::SC_THROW | sc_core::SC_ABORT)) != 0) {
    throw sc_core::sc_report(report);
  }
  if ((actions & sc_core::SC_DISPLAY) != 0) {
    show_report(report);
  }
  sc_core::sc_report_handler::default_handler(report, actions & ~sc_core::SC_DISPLAY);
}

}  // namespace

void route_kernel_reports(Probe* probe) {
  report_listener = probe;
  sc_core::sc_report_handler::set_handler(handle_report);
}

}  // namespace edgevp::soc

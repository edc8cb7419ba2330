#include "platform/report/report.h"

#include "platform/cli/command.h"
#include "platform/host/console.h"
#include "platform/jobs/output_folder.h"

namespace edgevp::cli {
namespace {

class ReportCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.list("DIR", request_.runs, "The output folder of a run; several are compared")
        .required();
    arguments.path("-o,--out FILE", request_.out,
                   "The page (default: DIR/report.html, or comparison.html here)");
    arguments.flag("--force", request_.force, "Overwrite a file that is not a report");
    arguments.footer("Example: edgevp report edgevp-runs/train-001 edgevp-runs/train-002");
  }

  int run() override {
    jobs::refuse_to_replace_result(request_.out);
    host::print(report::make_report(request_));
    return 0;
  }

 private:
  report::Request request_;
};

const bool kReportCommand =
    register_command<ReportCommand>("report", "Make a run's report again, or compare runs");

}  // namespace
}  // namespace edgevp::cli

#include "platform/report/report.h"

#include <deque>
#include <fstream>
#include <set>

#include "models/common/error.h"
#include "platform/host/files.h"
#include "platform/host/table.h"
#include "platform/jobs/outcome.h"
#include "platform/jobs/output_folder.h"
#include "platform/report/comparison.h"
#include "platform/report/page.h"
#include "platform/report/result_page.h"
#include "platform/report/terminal.h"

namespace edgevp::report {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kReportFile = "report.html";
constexpr std::string_view kComparisonFile = "comparison.html";

/// A result.json from the disk. Making its page checks the devices' keys.
struct SavedResult {
  explicit SavedResult(const fs::path& run) {
    std::error_code unreadable;
    const bool is_folder = fs::is_directory(run, unreadable);
    file = is_folder ? run / jobs::kResultFile : run;
    if (!fs::exists(file, unreadable)) {
      throw is_folder
          ? InputError("{} holds no result.json; name the output folder of a run", run.string())
          : InputError("there is no folder {}", run.string());
    }
    result = results::read(file);
    try {
      html = result_page(result);
    } catch (const InputError& error) {
      throw InputError("{} is damaged: {}", file.string(), error.what());
    }
  }

  fs::path folder() const { return file.has_parent_path() ? file.parent_path() : "."; }

  bool is_refusal() const { return result.status == name(Status::refused) && !result.host_seconds; }

  fs::path file;
  results::Result result;
  std::string html;
};

/// By the folders' own names if those differ, and otherwise by their paths.
std::vector<NamedResult> name_results(const std::deque<SavedResult>& saved) {
  std::vector<NamedResult> by_name;
  std::vector<NamedResult> by_path;
  std::set<std::string> names;
  for (const SavedResult& run : saved) {
    const fs::path path = run.file.filename() == jobs::kResultFile ? run.folder() : run.file;
    by_name.push_back({path.filename(), run.result});
    by_path.push_back({path, run.result});
    names.insert(path.filename());
  }
  return names.size() == saved.size() ? by_name : by_path;
}

bool is_report(const fs::path& file) {
  std::string head(256, '\0');
  std::ifstream(file).read(head.data(), std::ssize(head));
  return head.find(kPageSignature) != std::string::npos;
}

std::string text_of(const SavedResult& run) {
  const results::Result& result = run.result;
  return result.ok() ? terminal_summary(result, run.folder())
                     : headline_lines(result) +
                           host::labelled_line("Status", result.status + ": " + result.message);
}

}  // namespace

fs::path write_report(const Json& result, const fs::path& folder) {
  host::write_file(folder / kReportFile, result_page(results::decode<results::Result>(result)));
  return folder / kReportFile;
}

std::string make_report(const Request& request) {
  if (request.runs.size() > kPalette.size()) {
    throw InputError("at most {} runs can be compared, not {}", kPalette.size(),
                     request.runs.size());
  }
  const std::deque<SavedResult> saved(request.runs.begin(), request.runs.end());
  const bool compares = saved.size() > 1;
  if (!compares && request.out.empty() && saved.front().is_refusal()) {
    // A page would keep the corrected command out of this folder.
    return text_of(saved.front());
  }
  const fs::path out = !request.out.empty() ? request.out
                       : compares           ? kComparisonFile
                                            : saved.front().folder() / kReportFile;
  std::error_code absent;
  const bool replaces = fs::exists(out, absent);
  if (replaces && !fs::is_regular_file(out, absent)) {
    throw InputError("cannot write the page to {}, which is a folder or a device", out.string());
  }
  if (replaces && !request.force && !is_report(out)) {
    throw InputError("{} is not a report; choose another --out, or overwrite it with --force",
                     out.string());
  }
  const std::vector<NamedResult> runs = name_results(saved);
  const std::string text = compares ? comparison_text(runs) : text_of(saved.front());
  host::write_file(out, compares ? comparison_page(runs) : saved.front().html);
  return text + host::labelled_line("Report", out.string());
}

}  // namespace edgevp::report

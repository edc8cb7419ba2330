#include <fstream>

#include "platform/cli/command.h"
#include "platform/host/console.h"
#include "platform/jobs/output_folder.h"
#include "platform/options/trace_options.h"
#include "platform/trace/export.h"
#include "platform/trace/recorder.h"
#include "platform/trace/totals.h"

namespace edgevp::cli {
namespace {

class TraceCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.path("DIR", folder_, "The output folder of a run with --trace").required();
    arguments.flag("--list", lists_, "List the records in place of the summary");
    arguments.count("--limit N", limit_, "List so many (default 100; 0 for all)", 0, kLongestList);
    for (Export& format : exports_) {
      arguments.path(format.option, format.file, format.help)
          .group("Export (- is standard output)");
    }
    arguments.flag("--force", force_, "Overwrite a file that is not such an export")
        .group("Export (- is standard output)");
    add_filter_options(arguments, "--", "Select",
                       [this]() -> trace::Filter& { return selection_; });
    arguments.footer(
        "Examples:\n"
        "  edgevp trace out --layer 4 --phase backward\n"
        "  edgevp trace out --step 1 --target fp16 --list\n"
        "  edgevp trace out --step 1 --perfetto step.json");
  }

  int run() override {
    trace::Reader reader(folder_, selection_);
    warn_of_empty_selection(reader);
    bool has_written = false;
    for (const Export& format : exports_) {
      if (!format.file.empty()) {
        write(reader, format);
        has_written = true;
      }
    }
    if (lists_ || limit_) {
      list(reader);
    } else if (!has_written) {
      host::print(trace::summarize(reader));
      return exit_status(Status::ok);
    }
    if (const std::string stop = trace::explain_stop(reader.progress()); !stop.empty()) {
      host::warning(stop);
    }
    return exit_status(Status::ok);
  }

 private:
  static constexpr std::uint64_t kLongestList = 1'000'000'000;
  static constexpr std::uint64_t kUsualList = 100;

  struct Export {
    const char* option;
    const char* help;
    std::string_view signature;  ///< How the file starts.
    void (*write)(trace::Reader&, trace::Output&);
    std::filesystem::path file;
  };

  static void warn_of_empty_selection(trace::Reader& reader) {
    const trace::Filter& selection = reader.selection();
    if (selection.text().empty()) {
      return;
    }
    selection.warn_of_missing_layers(reader.header().layers.size());
    if (reader.is_empty()) {
      const std::string& window = reader.header().filter;
      host::warning(fmt::format("no record matches {}{}", selection.text(),
                                window.empty() ? "" : "; the trace holds only " + window));
    }
  }

  /// Whether writing the file would lose something other than an earlier export.
  static bool holds_something_else(const Export& format) {
    std::error_code absent;
    if (format.file == "-" || !is_regular_file(format.file, absent) || is_empty(format.file)) {
      return false;
    }
    std::string head(format.signature.size(), '\0');
    std::ifstream(format.file).read(head.data(), std::ssize(head));
    return head != format.signature;
  }

  void write(trace::Reader& reader, const Export& format) const {
    if (std::error_code absent; equivalent(format.file, reader.file(), absent)) {
      throw InputError("{} is the trace itself; export to another file", format.file.string());
    }
    jobs::refuse_to_replace_result(format.file);
    if (!force_ && holds_something_else(format)) {
      throw InputError(
          "{} is not such an export; choose another file, or overwrite it with --force",
          format.file.string());
    }
    trace::Output output(format.file);
    format.write(reader, output);
    output.close();
  }

  void list(trace::Reader& reader) const {
    const std::uint64_t limit = limit_.value_or(kUsualList);
    trace::Output output("-");
    const bool is_whole =
        trace::write_listing(reader, output, limit == 0 ? std::nullopt : std::optional(limit));
    output.close();
    if (!is_whole) {
      host::notice(fmt::format("these are the first {} records; --limit 0 lists all", limit));
    }
  }

  std::filesystem::path folder_;
  trace::Filter selection_;
  bool lists_ = false;
  bool force_ = false;
  std::optional<std::uint64_t> limit_;
  std::array<Export, 3> exports_{
      {{"--perfetto FILE", "JSON for Perfetto", R"({"displayTimeUnit")", trace::write_perfetto},
       {"--vcd FILE", "Waveforms for GTKWave", "$version edgevp", trace::write_vcd},
       {"--csv FILE", "A row for each transaction", "start_ps,", trace::write_csv}}};
};

const bool kTraceCommand =
    register_command<TraceCommand>("trace", "Summarise, list or export a run's bus trace");

}  // namespace
}  // namespace edgevp::cli

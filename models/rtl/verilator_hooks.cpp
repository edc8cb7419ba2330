#include "models/rtl/verilator_hooks.h"

#include <fmt/core.h>

#include <cstdarg>
#include <cstdio>
#include <filesystem>
#include <string>
#include <utility>

#include "models/common/kernel.h"
#include "models/rtl/design.h"

namespace {

using edgevp::rtl::DesignStopped;

/// $error and $fatal print their text, and then stop.
std::string verilog_error;

std::string verilog_place(const char* file, int line) {
  const std::string name = std::filesystem::path(file).filename();
  return line == 0 ? name : fmt::format("{}:{}", name, line);
}

}  // namespace

void edgevp_verilog_printf(const char* format, ...) {
  char* formatted = nullptr;
  std::va_list arguments;
  va_start(arguments, format);
  const int length = vasprintf(&formatted, format, arguments);
  va_end(arguments);
  if (length < 0) {
    return;
  }
  const std::unique_ptr<char, void (*)(void*)> owner(formatted, &std::free);
  const std::string_view text(formatted, length);
  // Verilator's own form is "[TIME] %Error: FILE:LINE: Assertion failed in SCOPE: TEXT".
  if (text.starts_with('[') && text.find(": Assertion failed in ") != text.npos &&
      text.find("] %Warning: ") == text.npos) {
    const std::size_t start = text.find(": ") + 2;
    verilog_error = text.substr(start, text.find_last_not_of('\n') + 1 - start);
  } else {
    std::fputs(formatted, stderr);
  }
}

// These are weak, since a program may also link a run-time library that Verilator built itself.

[[gnu::weak]] void vl_finish(const char* file, int line, const char* /*scope*/) {
  throw DesignStopped(verilog_place(file, line) + ": the Verilog called $finish");
}

[[gnu::weak]] void vl_stop(const char* file, int line, const char* /*scope*/) {
  throw DesignStopped(verilog_error.empty()
                          ? verilog_place(file, line) + ": the Verilog called $stop"
                          : std::exchange(verilog_error, {}));
}

[[gnu::weak]] void vl_fatal(const char* file, int line, const char* /*scope*/, const char* text) {
  throw DesignStopped(fmt::format("{}: {}", verilog_place(file, line), text));
}

[[gnu::weak]] void vl_warn(const char* file, int line, const char* /*scope*/, const char* text) {
  if (std::string_view(text).ends_with("file not found")) {
    throw DesignStopped(fmt::format("$readmem cannot open {}; the working folder is {}", file,
                                    std::filesystem::current_path().string()));
  }
  SC_REPORT_WARNING("Verilog", fmt::format("{}: {}", verilog_place(file, line), text).c_str());
}

#include "platform/options/trace_options.h"

#include "platform/host/units.h"
#include "platform/jobs/tracing.h"
#include "platform/options/requests.h"

namespace edgevp::cli {
namespace {

soc::TraceLevel parse_trace_level(const std::string& word) {
  if (word == "devices") {
    return soc::TraceLevel::devices;
  }
  if (word != "memory" && word != "all") {
    throw InputError("'{}' is not one of devices, memory, all", word);
  }
  return word == "all" ? soc::TraceLevel::all : soc::TraceLevel::memory;
}

std::uint64_t parse_size_within(const std::string& word, std::uint64_t min, std::uint64_t max) {
  const double bytes = host::parse_quantity(word, host::Dimension::size);
  if (bytes < static_cast<double>(min) || bytes > static_cast<double>(max)) {
    throw InputError("'{}' is not a size from {} to {}", word, host::show_bytes(min),
                     host::show_bytes(max));
  }
  return static_cast<std::uint64_t>(bytes);
}

trace::Settings settings_of(const jobs::SimulationOptions& options) {
  for (const std::shared_ptr<jobs::Observer>& observer : options.observers) {
    if (const auto tracing = std::dynamic_pointer_cast<jobs::Tracing>(observer)) {
      return tracing->settings;
    }
  }
  return {};
}

}  // namespace

void add_filter_options(Arguments& arguments, const std::string& prefix, const std::string& heading,
                        const std::function<trace::Filter&()>& filter,
                        const std::function<trace::Filter()>& shown) {
  for (const trace::Filter::Condition& condition : trace::Filter::conditions()) {
    const std::string option = prefix + std::string(condition.key);
    const bool has_plural = condition.key == "step" || condition.key == "layer";
    arguments
        .add_each(
            fmt::format("{}{} {}", option, has_plural ? "," + option + "s" : "",
                        condition.placeholder),
            [filter, key = condition.key](const std::string& word) { filter().add(key, word); },
            std::string(condition.help),
            shown ? [shown, key = condition.key] { return shown().values(key); }
                  : Arguments::Show())
        .group(heading);
  }
}

void add_trace_options(Arguments& arguments, jobs::SimulationOptions& options) {
  // Any of the options turns tracing on, at the lowest level unless --trace says otherwise.
  const auto settings = [&options,
                         tracing = std::make_shared<jobs::Tracing>()]() -> trace::Settings& {
    if (options.trace == soc::TraceLevel::none) {
      options.trace = soc::TraceLevel::devices;
      options.observers.push_back(tracing);
    }
    return tracing->settings;
  };
  const auto read_level = [&options, settings](const std::string& word) {
    settings();
    options.trace = parse_trace_level(word);
  };
  const auto read_limit = [settings](const std::string& word) {
    settings().limit = parse_size_within(word, trace::Writer::kSmallestLimit, 1024 * abi::kGiB);
  };
  const auto read_data = [settings](const std::string& word) {
    settings().data_bytes = parse_size_within(word, 0, abi::kMiB);
  };
  const auto read_secure = [settings](const std::string& word) {
    if (word != "keep" && word != "omit") {
      throw InputError("'{}' is not one of keep, omit", word);
    }
    settings().secure_data = word == "keep";
  };
  const auto show_level = [&options] {
    constexpr std::array kLevels{"none", "devices", "memory", "all"};
    return std::vector<std::string>{kLevels.at(static_cast<std::size_t>(options.trace))};
  };
  const auto show_size = [&options](std::uint64_t trace::Settings::*size) {
    return [&options, size] { return std::vector{std::to_string(settings_of(options).*size)}; };
  };
  const auto show_secure = [&options] {
    return std::vector<std::string>{settings_of(options).secure_data ? "keep" : "omit"};
  };
  for (Option option :
       {arguments.add("--trace LEVEL", read_level, "Record trace.db: devices, memory or all",
                      show_level),
        arguments.add("--trace-limit SIZE", read_limit, "Stop recording there (default 1GiB)",
                      show_size(&trace::Settings::limit)),
        arguments.add("--trace-data SIZE", read_data,
                      "Bytes to keep of each transaction's data (default 16)",
                      show_size(&trace::Settings::data_bytes)),
        arguments.add("--trace-secure-data keep|omit", read_secure,
                      "The data of secure transactions (default omit)", show_secure)}) {
    option.group("Trace");
  }
  add_filter_options(
      arguments, "--trace-", "Trace only",
      [settings]() -> trace::Filter& { return settings().window; },
      [&options] { return settings_of(options).window; });
}

}  // namespace edgevp::cli

#include "platform/cli/command.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <charconv>
#include <map>

#include "models/common/error.h"
#include "models/common/status.h"
#include "models/common/suggest.h"
#include "platform/host/console.h"
#include "platform/host/install.h"
#include "platform/host/units.h"

namespace edgevp::cli {
namespace {

struct Entry {
  std::string summary;
  std::function<std::unique_ptr<Command>()> factory;
};

std::map<std::string, Entry>& commands() {
  static std::map<std::string, Entry> all;
  return all;
}

std::vector<std::string> current_command_line;

std::string usage() {
  std::string text =
      "edgevp: a virtual platform for on-device training\n\n"
      "Usage: edgevp COMMAND [OPTIONS]\n\nCommands:\n";
  for (const auto& [name, entry] : commands()) {
    if (!entry.summary.empty()) {
      text += fmt::format("  {:<10}{}\n", name, entry.summary);
    }
  }
  return text + "\n`edgevp COMMAND --help` explains one; `edgevp --version` prints the version.\n";
}

const Entry& find_command(const std::string& name) {
  if (const auto found = commands().find(name); found != commands().end()) {
    return found->second;
  }
  std::vector<std::string_view> names;
  for (const auto& [known, entry] : commands()) {
    names.push_back(known);
  }
  throw InputError("unknown command '{}' (`edgevp --help` lists them){}", name,
                   did_you_mean(name, names));
}

std::string explain(const CLI::App& app, const CLI::ParseError& error) {
  std::vector<std::string> names;
  for (const CLI::Option* option : app.get_options()) {
    names.push_back(option->get_name());
  }
  const std::vector<std::string_view> known(names.begin(), names.end());
  for (const std::string& word : app.remaining()) {
    if (word.starts_with("--") && word != "--") {
      return fmt::format("unknown option '{}'{}", word, did_you_mean(word, known));
    }
  }
  return fmt::format("{} (see `{} --help`)", error.what(), app.get_name());
}

CLI::Option* add_option(CLI::App& app, const std::string& name,
                        std::function<void(const std::string&)> read, const std::string& help) {
  const std::size_t space = name.find(' ');
  const std::string flags = name.substr(0, space);
  const auto read_all = [flags, read = std::move(read)](const CLI::results_t& words) {
    try {
      std::for_each(words.begin(), words.end(), read);
    } catch (const InputError& error) {
      throw InputError("{}: {}", flags, error.what());
    }
    return true;
  };
  return app.add_option(flags, read_all, help)
      ->type_name(space == std::string::npos ? "" : name.substr(space + 1));
}

}  // namespace

Option& Option::required() {
  option_->required();
  return *this;
}

Option& Option::excludes(const Option& other) {
  option_->excludes(other.option_);
  return *this;
}

Option& Option::group(const std::string& heading) {
  option_->group(heading);
  return *this;
}

Option Arguments::add(const std::string& name, std::function<void(const std::string&)> read,
                      const std::string& help) {
  CLI::Option* option = add_option(app_, name, std::move(read), help);
  return Option(name.starts_with('-') ? option->take_last() : option);
}

Option Arguments::add_each(const std::string& name, std::function<void(const std::string&)> read,
                           const std::string& help) {
  CLI::Option* option = add_option(app_, name, std::move(read), help)->take_all();
  return Option(name.starts_with('-') ? option : option->expected(-1)->allow_extra_args());
}

Option Arguments::text(const std::string& name, std::string& value, const std::string& help) {
  return add(
      name, [&value](const std::string& word) { value = word; }, help);
}

Option Arguments::path(const std::string& name, std::filesystem::path& value,
                       const std::string& help) {
  return add(
      name, [&value](const std::string& word) { value = word; }, help);
}

Option Arguments::list(const std::string& name, std::vector<std::string>& values,
                       const std::string& help) {
  return add_each(
      name, [&values](const std::string& word) { values.push_back(word); }, help);
}

Option Arguments::flag(const std::string& name, bool& value, const std::string& help) {
  return Option(app_.add_flag_callback(
      name, [&value] { value = true; }, help));
}

Option Arguments::flag(const std::string& name, std::function<void()> act,
                       const std::string& help) {
  return Option(app_.add_flag_callback(name, std::move(act), help));
}

Option Arguments::seconds(const std::string& name, std::optional<double>& value,
                          const std::string& help) {
  constexpr double kMaxSeconds = 100 * 24 * 3600;  // Picoseconds overflow at 213 days.
  const auto read = [&value](const std::string& word) {
    const bool plain = !word.empty() && std::isdigit(static_cast<unsigned char>(word.back())) != 0;
    value = host::parse_quantity(word, plain ? host::Dimension::none : host::Dimension::time);
    if (*value <= 0 || *value > kMaxSeconds) {
      throw InputError("'{}' must be more than zero and at most 100 days", word);
    }
  };
  return add(name, read, help);
}

void Arguments::pass_through(std::vector<std::string>& words) {
  words.assign(current_command_line.begin() + 2, current_command_line.end());
  app_.prefix_command();
}

std::optional<std::size_t> Arguments::first_positional() const {
  for (std::size_t index = 2; index < current_command_line.size(); ++index) {
    const std::string& word = current_command_line[index];
    if (!word.starts_with('-')) {
      return index;
    }
    const CLI::Option* option = app_.get_option_no_throw(word);
    index += option != nullptr && option->get_items_expected_min() > 0 ? 1 : 0;
  }
  return std::nullopt;
}

bool Arguments::is_given(const std::string& option) const {
  return app_.count(option) > 0;
}

void Arguments::footer(const std::string& text) {
  app_.footer(text);
}

std::uint64_t Arguments::parse_count(const std::string& word, std::uint64_t min,
                                     std::uint64_t max) {
  std::uint64_t value = 0;
  const char* const end = word.data() + word.size();
  const auto [rest, error] = std::from_chars(word.data(), end, value);
  if (error != std::errc{} || rest != end || value < min || value > max) {
    throw InputError("'{}' is not a whole number from {} to {}", word, min, max);
  }
  return value;
}

std::size_t Arguments::parse_choice(const std::string& word,
                                    const std::vector<std::string>& words) {
  const auto found = std::find(words.begin(), words.end(), word);
  if (found == words.end()) {
    throw InputError("'{}' is not one of {}", word, fmt::join(words, ", "));
  }
  return found - words.begin();
}

bool register_command(std::string name, std::string summary,
                      std::function<std::unique_ptr<Command>()> factory) {
  return commands().emplace(std::move(name), Entry{std::move(summary), std::move(factory)}).second;
}

int dispatch(const std::vector<std::string>& command_line) {
  if (command_line.size() < 2) {
    throw InputError("no command given\n\n{}", usage());
  }
  const std::string& name = command_line[1];
  if (name == "--help" || name == "-h" || name == "help" || name == "--version") {
    host::print(name == "--version" ? fmt::format("edgevp {}\n", host::version()) : usage());
    return exit_status(Status::ok);
  }
  current_command_line = command_line;
  current_command_line[0] = "edgevp";

  const Entry& entry = find_command(name);
  const std::unique_ptr<Command> command = entry.factory();
  CLI::App app(entry.summary, "edgevp " + name);
  Arguments arguments(app);
  command->declare(arguments);
  if (const std::optional<std::vector<std::string>> longer = command->expand(arguments)) {
    return dispatch(*longer);
  }
  try {
    app.parse(std::vector<std::string>(command_line.rbegin(), command_line.rend() - 2));
  } catch (const CLI::CallForHelp&) {
    host::print(app.help());
    return exit_status(Status::ok);
  } catch (const CLI::ParseError& error) {
    throw InputError("{}", explain(app, error));
  }
  return command->run();
}

const std::vector<std::string>& command_line() {
  return current_command_line;
}

}  // namespace edgevp::cli

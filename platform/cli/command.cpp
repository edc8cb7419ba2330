#include "platform/cli/command.h"

#include <fmt/format.h>

#include <map>

#include "models/common/error.h"
#include "models/common/status.h"
#include "models/common/suggest.h"
#include "platform/host/console.h"
#include "platform/host/install.h"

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

}  // namespace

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

  const Entry& entry = find_command(name);
  const std::unique_ptr<Command> command = entry.factory();
  Arguments arguments(command_line, entry.summary);
  command->declare(arguments);
  if (const std::optional<std::vector<std::string>> longer = command->expand()) {
    return dispatch(*longer);
  }
  return arguments.parse() ? command->run() : exit_status(Status::ok);
}

}  // namespace edgevp::cli

#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "platform/options/arguments.h"

namespace edgevp::cli {

class Command {
 public:
  virtual ~Command() = default;

  virtual void declare(Arguments& arguments) = 0;
  /// The command line to run in place of this one, such as what a file of options stands for.
  virtual std::optional<std::vector<std::string>> expand() { return std::nullopt; }
  /// Returns the exit status. An InputError is printed and gives status 2.
  virtual int run() = 0;
};

bool register_command(std::string name, std::string summary,
                      std::function<std::unique_ptr<Command>()> factory);

/// For use at namespace scope. A command with no summary is left out of --help.
template <typename Type>
bool register_command(std::string name, std::string summary) {
  return register_command(std::move(name), std::move(summary), std::make_unique<Type>);
}

/// Parses a command line, the program's name first, and runs the command that it names.
int dispatch(const std::vector<std::string>& command_line);

}  // namespace edgevp::cli

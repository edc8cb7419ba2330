#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace edgevp::cli {

/// An option or positional argument that has been declared.
class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option& required();
  Option& excludes(const Option& other);
  /// The heading under which --help lists it.
  Option& group(const std::string& heading);

 private:
  CLI::Option* option_;
};

/// Declares a command's arguments. A name such as "--steps N" is an option with its placeholder;
/// one without dashes, such as "NET.cfg", is positional. It hides CLI11, which is slow to compile.
class Arguments {
 public:
  explicit Arguments(CLI::App& app) : app_(app) {}

  /// `read` gets the value, and may throw InputError.
  Option add(const std::string& name, std::function<void(const std::string&)> read,
             const std::string& help);
  /// The same for an argument that may be given many times.
  Option add_each(const std::string& name, std::function<void(const std::string&)> read,
                  const std::string& help);

  Option text(const std::string& name, std::string& value, const std::string& help);
  Option path(const std::string& name, std::filesystem::path& value, const std::string& help);
  Option list(const std::string& name, std::vector<std::string>& values, const std::string& help);
  Option flag(const std::string& name, bool& value, const std::string& help);
  Option flag(const std::string& name, std::function<void()> act, const std::string& help);
  /// A time with a unit; a plain number means seconds.
  Option seconds(const std::string& name, std::optional<double>& value, const std::string& help);

  /// `Value` is an unsigned integer, or an optional one.
  template <typename Value>
  Option count(const std::string& name, Value& value, const std::string& help, std::uint64_t min,
               std::uint64_t max) {
    return add(
        name, [&value, min, max](const auto& word) { value = parse_count(word, min, max); }, help);
  }

  /// `words` spells the enumerators, which count from 0.
  template <typename Enum>
  Option choice(const std::string& name, Enum& value, const std::vector<std::string>& words,
                const std::string& help) {
    return add(
        name,
        [&value, words](const auto& word) { value = static_cast<Enum>(parse_choice(word, words)); },
        help);
  }

  /// Takes every word after the command's name as it is, options included.
  void pass_through(std::vector<std::string>& words);

  /// Where the first word that is neither a declared option nor its value stands in the command
  /// line.
  std::optional<std::size_t> first_positional() const;

  /// Text below the options in --help, such as examples.
  void footer(const std::string& text);

  /// For use in `Command::run`.
  bool is_given(const std::string& option) const;

  static std::uint64_t parse_count(const std::string& word, std::uint64_t min, std::uint64_t max);

 private:
  static std::size_t parse_choice(const std::string& word, const std::vector<std::string>& words);

  CLI::App& app_;
};

class Command {
 public:
  virtual ~Command() = default;

  virtual void declare(Arguments& arguments) = 0;
  /// The command line to run in place of this one, such as what a file of options stands for.
  virtual std::optional<std::vector<std::string>> expand(const Arguments& /*declared*/) {
    return std::nullopt;
  }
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

/// The command line that is being run, with "edgevp" for the program's name.
const std::vector<std::string>& command_line();

}  // namespace edgevp::cli

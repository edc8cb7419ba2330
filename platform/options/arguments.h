#pragma once

#include <fmt/format.h>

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
  CLI::Option* option_;  ///< Null where nothing is parsed.
};

/// Declares a command's arguments. A name such as "--steps N" is an option with its placeholder;
/// one without dashes, such as "NET.cfg", is positional. It hides CLI11, which is slow to compile.
class Arguments {
 public:
  /// What an argument's variable holds now, as the values that `read` would take.
  using Show = std::function<std::vector<std::string>()>;

  /// Parses nothing: it only knows the names, and prints the variables.
  Arguments() = default;
  explicit Arguments(CLI::App& app) : app_(&app) {}
  /// For the program's own command line, whose second word names the command.
  Arguments(const std::vector<std::string>& words, const std::string& summary);

  /// `read` gets the value, and may throw InputError. An option of a request needs `show`.
  Option add(const std::string& name, std::function<void(const std::string&)> read,
             const std::string& help, Show show = {});
  /// The same for an argument that may be given many times.
  Option add_each(const std::string& name, std::function<void(const std::string&)> read,
                  const std::string& help, Show show = {});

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
        name, [&value, min, max](const auto& word) { value = parse_count(word, min, max); }, help,
        show_number(value));
  }

  /// `Value` is a floating-point number, or an optional one.
  template <typename Value>
  Option number(const std::string& name, Value& value, const std::string& help, double min,
                double max) {
    return add(
        name, [&value, min, max](const auto& word) { value = parse_number(word, min, max); }, help,
        show_number(value));
  }

  /// `words` spells the enumerators, which count from 0.
  template <typename Enum>
  Option choice(const std::string& name, Enum& value, const std::vector<std::string>& words,
                const std::string& help) {
    return add(
        name,
        [&value, words](const auto& word) { value = static_cast<Enum>(parse_choice(word, words)); },
        help,
        [&value, words] {
          const auto index = static_cast<std::size_t>(value);
          return index < words.size() ? std::vector{words[index]} : std::vector<std::string>();
        });
  }

  /// Takes every word after the command's name as it is, options included.
  void pass_through(std::vector<std::string>& words);

  /// Where the first word that is neither a declared option nor its value stands in the command
  /// line.
  std::optional<std::size_t> first_positional() const;

  /// Text below the options in --help, such as examples.
  void footer(const std::string& text);

  /// Fills the variables. Returns false if it printed the help in place of that. Throws InputError.
  bool parse();
  /// For use after that.
  bool is_given(const std::string& option) const;

  /// The arguments that would do to the variables what `change` does.
  std::vector<std::string> spell_change(const std::function<void()>& change) const;

  static std::uint64_t parse_count(const std::string& word, std::uint64_t min, std::uint64_t max);
  static std::size_t parse_choice(const std::string& word, const std::vector<std::string>& words);

 private:
  struct Declared {
    std::vector<std::string> names;
    bool takes_value = true;
    bool repeats = false;
    Show show;
  };

  static double parse_number(const std::string& word, double min, double max);

  template <typename Value>
  static Show show_number(const Value& value) {
    return [&value] {
      const std::optional held = value;
      return held ? std::vector{fmt::to_string(*held)} : std::vector<std::string>();
    };
  }

  Option declare(const std::string& name, bool repeats,
                 std::function<void(const std::string&)> read, const std::string& help, Show show);

  std::shared_ptr<CLI::App> own_app_;
  CLI::App* app_ = nullptr;
  std::vector<Declared> declared_;
};

/// The command line that is being run, with "edgevp" for the program's name.
const std::vector<std::string>& command_line();

/// The arguments that give `request`, where `declare(arguments, request)` declares its options.
template <typename Request, typename Declare>
std::vector<std::string> spell(const Request& request, Declare declare) {
  Request bound{};
  Arguments arguments;
  declare(arguments, bound);
  return arguments.spell_change([&] { bound = request; });
}

/// Adds options to a command line, before any "--".
void add_options(std::vector<std::string>& command, const std::vector<std::string>& options);

}  // namespace edgevp::cli

#include "platform/jobs/compile/compile.h"

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <sstream>

#include "models/common/error.h"
#include "platform/host/files.h"
#include "platform/host/install.h"
#include "platform/host/process.h"
#include "platform/host/temporary_folder.h"

namespace edgevp::jobs {
namespace {

using CompilerWords = std::vector<std::string>;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, word) != choices.end();
}

void append_words(CompilerWords& words, const CompilerWords& more) {
  words.insert(words.end(), more.begin(), more.end());
}

/// The user's command line, sorted by what each word is for.
struct CompilerRequest {
  struct Source {
    std::string path;
    std::string language;  ///< As gcc's -x names it.
  };

  std::vector<Source> sources;
  CompilerWords options;
  CompilerWords link_inputs;
  CompilerWords output;  ///< "-o" and a path, or nothing.
  bool links = true;
};

std::string language_of(const std::filesystem::path& file) {
  const std::string extension = file.extension();
  if (is_one_of(extension, {".cpp", ".cc", ".cxx", ".c++", ".C"})) {
    return "c++";
  }
  if (is_one_of(extension, {".S", ".s"})) {
    return "assembler-with-cpp";
  }
  return extension == ".c" ? "c" : "";
}

bool takes_value(std::string_view option) {
  return is_one_of(option,
                   {"-o",         "-x",       "-l",          "-I",       "-D",       "-U",
                    "-L",         "-T",       "-u",          "-e",       "-z",       "-MF",
                    "-MT",        "-MQ",      "-include",    "-imacros", "-isystem", "-iquote",
                    "-idirafter", "-Xlinker", "-Xassembler", "--param"});
}

CompilerRequest sort_arguments(const CompilerWords& arguments) {
  CompilerRequest request;
  std::string forced_language = "none";
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string& word = *next++;
    if (takes_value(word) && next == arguments.end()) {
      throw InputError("{} needs a value", word);
    }
    const auto value = [&] { return word.size() > 2 ? word.substr(2) : *next++; };
    if (word.starts_with("-o")) {
      request.output = {"-o", value()};
    } else if (word.starts_with("-x")) {
      forced_language = value();
    } else if (word.starts_with("-l")) {
      request.link_inputs.push_back("-l" + value());
    } else if (word.starts_with('-') && word != "-") {
      request.options.push_back(word);
      if (takes_value(word)) {
        request.options.push_back(*next++);
      }
      request.links =
          request.links && !is_one_of(word, {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"});
    } else if (word != "-" && !std::filesystem::exists(word)) {
      throw InputError("{}: no such file", word);
    } else if (auto language = forced_language != "none" ? forced_language : language_of(word);
               !language.empty()) {
      request.sources.push_back({word, std::move(language)});
    } else {
      request.link_inputs.push_back(word);
    }
  }
  return request;
}

/// The SDK's files, and the commands that use them.
class Sdk {
 public:
  Sdk() : folder_(host::share_dir() / "sdk") {
    if (!exists(folder_ / "lib/firmware.ld")) {
      throw InputError("there is no firmware SDK in {}", folder_.string());
    }
  }

  CompilerWords compile(const CompilerRequest::Source& source, const CompilerWords& options) const {
    const bool is_cxx = source.language == "c++";
    CompilerWords words{kCompiler, "-isystem", folder_ / "include", "-isystem",
                        folder_ / "include/compat"};
    append_words(words, flags(is_cxx ? "c++" : "c"));
    // A -std for the other language is meant for the other sources.
    std::ranges::copy_if(options, std::back_inserter(words), [&](const std::string& option) {
      return !option.starts_with("-std=") || (option.find("++") != std::string::npos) == is_cxx;
    });
    append_words(words, {"-x", source.language, source.path});
    return words;
  }

  CompilerWords link(const CompilerWords& objects, const CompilerRequest& request) const {
    CompilerWords words{kCompiler, "-Wl,--defsym=__stack_size=8M", "-L", folder_ / "lib"};
    append_words(words, flags("link"));
    append_words(words, request.options);
    if (std::ranges::none_of(request.options, [](auto& word) { return word.starts_with("-T"); })) {
      append_words(words, {"-T", folder_ / "lib/firmware.ld"});
    }
    append_words(words, objects);
    words.emplace_back("-Wl,--start-group");
    std::ranges::copy_if(request.link_inputs, std::back_inserter(words),
                         [this](const std::string& input) { return !is_built_in(input); });
    append_words(words, libraries());
    append_words(words, flags("libraries"));
    words.emplace_back("-Wl,--end-group");
    return words;
  }

  static constexpr const char* kCompiler = "aarch64-linux-gnu-gcc";

 private:
  CompilerWords flags(const char* name) const {
    CompilerWords words;
    std::istringstream lines(host::read_file(folder_ / "flags" / name));
    for (std::string line; std::getline(lines, line);) {
      words.push_back(line);
    }
    return words;
  }

  CompilerWords libraries() const {
    CompilerWords paths;
    for (const auto& entry : std::filesystem::directory_iterator(folder_ / "lib")) {
      if (entry.path().filename().string().starts_with("libedgevp_")) {
        paths.push_back(entry.path());
      }
    }
    std::ranges::sort(paths);
    return paths;
  }

  /// Whether an -l names something that is linked anyway, or that only Linux keeps apart.
  bool is_built_in(const std::string& input) const {
    return is_one_of(input, {"-lc", "-lm", "-lrt", "-lstdc++"}) ||
           (input.starts_with("-l") &&
            exists(folder_ / ("lib/libedgevp_" + input.substr(2) + ".a")));
  }

  std::filesystem::path folder_;
};

int run_compiler(CompilerWords words, const CompilerWords& output) {
  append_words(words, output);
  try {
    return host::Process({.arguments = std::move(words)}).wait().status;
  } catch (const InputError& error) {
    throw InputError("{}; install g++-aarch64-linux-gnu and picolibc-aarch64-linux-gnu",
                     error.what());
  }
}

int compile_and_link(const Sdk& sdk, const CompilerRequest& request) {
  const host::TemporaryFolder folder;
  CompilerWords objects;
  for (const CompilerRequest::Source& source : request.sources) {
    const std::string stem = std::filesystem::path(source.path).stem();
    objects.push_back(folder.path() / fmt::format("{}-{}.o", stem, objects.size()));
    if (const int status =
            run_compiler(sdk.compile(source, request.options), {"-c", "-o", objects.back()})) {
      return status;
    }
  }
  return run_compiler(sdk.link(objects, request), request.output);
}

}  // namespace

int compile_firmware(const std::vector<std::string>& arguments) {
  const Sdk sdk;
  const CompilerRequest request = sort_arguments(arguments);
  if (request.sources.empty() && (request.link_inputs.empty() || !request.links)) {
    if (std::ranges::any_of(request.options, [](const std::string& option) {
          return is_one_of(option, {"--version", "-v", "-dumpversion", "-dumpmachine"});
        })) {
      return run_compiler({Sdk::kCompiler}, request.options);
    }
    throw InputError("no C, C++ or assembly source was given");
  }
  for (const CompilerRequest::Source& source : request.sources) {
    std::error_code ignored;
    if (!request.output.empty() &&
        std::filesystem::equivalent(source.path, request.output[1], ignored)) {
      throw InputError("the output would overwrite the source {}", source.path);
    }
  }
  if (request.links) {
    return compile_and_link(sdk, request);
  }
  if (request.sources.size() > 1 && !request.output.empty()) {
    throw InputError("without linking, -o can name the output of only one source");
  }
  for (const CompilerRequest::Source& source : request.sources) {
    if (const int status = run_compiler(sdk.compile(source, request.options), request.output)) {
      return status;
    }
  }
  return 0;
}

}  // namespace edgevp::jobs

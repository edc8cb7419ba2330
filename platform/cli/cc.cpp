#include "platform/cli/cc.h"

#include "models/common/error.h"
#include "platform/cli/command.h"
#include "platform/jobs/compile/compile.h"
#include "platform/jobs/output_folder.h"

namespace edgevp::cli {
namespace {

std::vector<Compiler>& compilers() {
  static std::vector<Compiler> all;
  return all;
}

class CcCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.pass_through(words_);
    std::string flags;
    std::string others;
    for (const Compiler& compiler : compilers()) {
      flags += " [" + compiler.flag + ']';
      others += "\nWith " + compiler.flag + ' ' + compiler.help + '.';
    }
    arguments.footer(
        "edgevp cc" + flags +
        " SOURCES... -o OUT.elf [compiler flags]\n\n"
        "Sources are C, C++ or assembly, and the flags are gcc's; -c stops at object files.\n"
        "The program gets the start-up code, the C library and the drivers." +
        others);
  }

  int run() override {
    check_output();
    for (const Compiler& compiler : compilers()) {
      if (std::erase(words_, compiler.flag) != 0) {
        return compiler.compile(words_) == 0 ? 0 : 2;
      }
    }
    return jobs::compile_firmware(words_) == 0 ? 0 : 2;
  }

 private:
  /// The link is a step of its own, so the compiler cannot see that -o names a source.
  void check_output() const {
    std::vector<std::string> others;
    std::filesystem::path output;
    for (std::size_t index = 0; index < words_.size(); ++index) {
      if (words_[index] == "-o" && index + 1 < words_.size()) {
        output = words_[++index];
      } else if (words_[index].starts_with("-o")) {
        output = words_[index].substr(2);
      } else {
        others.push_back(words_[index]);
      }
    }
    jobs::refuse_to_replace_result(output);
    for (const std::string& word : others) {
      if (std::error_code absent;
          is_regular_file(output, absent) && equivalent(output, word, absent)) {
        throw InputError("-o would overwrite the input {}", word);
      }
    }
  }

  std::vector<std::string> words_;
};

const bool kCcRegistered =
    register_command<CcCommand>("cc", "Build a C or C++ program for the board");

}  // namespace

bool register_compiler(Compiler compiler) {
  compilers().push_back(std::move(compiler));
  return true;
}

}  // namespace edgevp::cli

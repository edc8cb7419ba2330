#include "platform/cli/command.h"
#include "platform/jobs/compile/compile.h"
#include "platform/jobs/compile_dpu.h"

namespace edgevp::cli {
namespace {

class CcCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.pass_through(words_);
    arguments.footer(
        "edgevp cc [--dpu] SOURCES... -o OUT.elf [compiler flags]\n\n"
        "Sources are C, C++ or assembly, and the flags are gcc's; -c stops at object files.\n"
        "The program gets the start-up code, the C library and the drivers. With --dpu it is a\n"
        "kernel for the PIM banks instead, in C, and the flags are clang's.");
  }

  int run() override {
    const bool for_banks = std::erase(words_, "--dpu") != 0;
    return (for_banks ? jobs::compile_dpu(words_) : jobs::compile_firmware(words_)) == 0 ? 0 : 2;
  }

 private:
  std::vector<std::string> words_;
};

const bool kCcRegistered =
    register_command<CcCommand>("cc", "Build a C or C++ program for the board");

}  // namespace
}  // namespace edgevp::cli

#include "platform/debug/backtrace.h"

#include <elfutils/libdwfl.h>
#include <fmt/core.h>

#include <cstdlib>
#include <memory>
#include <utility>

namespace edgevp::debug {
namespace {

constexpr std::size_t kMostFrames = 20;
constexpr unsigned kLinkRegister = 30;
constexpr pid_t kOnlyThread = 1;

/// Follows a core's stack with libdw, by the programs' call frame information.
class Unwinder {
 public:
  Unwinder(cpu::Processor& core, const std::vector<std::filesystem::path>& programs) : core_(core) {
    for (const std::filesystem::path& program : programs) {
      dwfl_report_elf(session_.get(), program.c_str(), program.c_str(), -1, 0, true);
    }
    dwfl_report_end(session_.get(), nullptr, nullptr);
  }

  /// The instruction at `site`, and then each call that led there. Call it once.
  std::vector<std::uint64_t> unwind(const cpu::Processor::Snapshot& site) {
    site_ = site;
    // Code that says nothing of its frame is a leaf in assembly, or the end of a wild call.
    if (!has_frame_information(site.pc)) {
      frames_.push_back(site.pc);
      site_.pc = site.x[kLinkRegister] - cpu::kInstructionBytes;
    }
    if (dwfl_attach_state(session_.get(), nullptr, kOnlyThread, &kThread, this)) {
      dwfl_getthread_frames(session_.get(), kOnlyThread, take_frame, this);
    }
    return frames_;
  }

  /// Such as " at main.c:12", or nothing.
  std::string source_of(std::uint64_t address) const {
    Dwfl_Line* const entry = dwfl_getsrc(session_.get(), address);
    int line = 0;
    const char* const file = entry != nullptr
                                 ? dwfl_lineinfo(entry, nullptr, &line, nullptr, nullptr, nullptr)
                                 : nullptr;
    return file != nullptr ? fmt::format(" at {}:{}", file, line) : "";
  }

 private:
  bool has_frame_information(std::uint64_t address) const {
    Dwfl_Module* const module = dwfl_addrmodule(session_.get(), address);
    for (const auto table_of : {dwfl_module_dwarf_cfi, dwfl_module_eh_cfi}) {
      Dwarf_Addr bias = 0;
      Dwarf_Frame* frame = nullptr;
      if (dwarf_cfi_addrframe(table_of(module, &bias), address, &frame) == 0) {
        std::free(frame);
        return true;
      }
    }
    return false;
  }

  static int take_frame(Dwfl_Frame* frame, void* self) {
    std::vector<std::uint64_t>& frames = static_cast<Unwinder*>(self)->frames_;
    Dwarf_Addr pc = 0;
    bool is_innermost = false;
    if (!dwfl_frame_pc(frame, &pc, &is_innermost)) {
      return DWARF_CB_ABORT;
    }
    frames.push_back(is_innermost ? pc : pc - cpu::kInstructionBytes);
    return frames.size() > kMostFrames ? DWARF_CB_ABORT : DWARF_CB_OK;
  }

  static pid_t next_thread(Dwfl* /*session*/, void* self, void** thread) {
    return std::exchange(*thread, self) == nullptr ? kOnlyThread : 0;
  }

  static bool read_word(Dwfl* /*session*/, Dwarf_Addr address, Dwarf_Word* word, void* self) {
    return static_cast<Unwinder*>(self)->core_.debug_access(
        address, {reinterpret_cast<std::uint8_t*>(word), sizeof *word}, false);
  }

  static bool give_registers(Dwfl_Thread* thread, void* self) {
    const cpu::Processor::Snapshot& site = static_cast<Unwinder*>(self)->site_;
    dwfl_thread_state_register_pc(thread, site.pc);
    return dwfl_thread_state_registers(thread, 0, site.x.size(), site.x.data()) &&
           dwfl_thread_state_registers(thread, kLinkRegister + 1, 1, &site.sp);
  }

  /// libdw's own search for separate debug files may ask a server.
  static constexpr Dwfl_Callbacks kFiles{.find_debuginfo = [](auto...) { return -1; }};
  static constexpr Dwfl_Thread_Callbacks kThread{.next_thread = next_thread,
                                                 .memory_read = read_word,
                                                 .set_initial_registers = give_registers};

  cpu::Processor& core_;
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_{dwfl_begin(&kFiles), dwfl_end};
  cpu::Processor::Snapshot site_;
  std::vector<std::uint64_t> frames_;
};

}  // namespace

std::string describe_callers(cpu::Processor& core, const cpu::Processor::Snapshot& site,
                             const std::vector<std::filesystem::path>& programs,
                             const formats::SymbolTable& symbols) {
  Unwinder unwinder(core, programs);
  std::string text;
  std::size_t depth = 0;
  for (const std::uint64_t address : unwinder.unwind(site)) {
    const formats::Symbol* const symbol = symbols.containing(address);
    if (depth != 0 && (symbol == nullptr || !symbol->is_code)) {
      break;
    }
    if (depth == kMostFrames) {
      return text + "\n  ...";
    }
    text += fmt::format("\n  #{} {:#x}{}{}{}", depth++, address, symbol != nullptr ? " in " : "",
                        symbols.describe(address), unwinder.source_of(address));
    if (symbol != nullptr && (symbol->name == "main" || symbol->name == "_start")) {
      break;
    }
  }
  return text;
}

std::string describe_registers(const cpu::Processor::Snapshot& site) {
  constexpr unsigned kInALine = 4;
  std::string text;
  for (unsigned number = 0; number < site.x.size(); ++number) {
    text += fmt::format("{}  x{:<2} {:016x}", number % kInALine == 0 ? "\n" : "", number,
                        site.x[number]);
  }
  return text + fmt::format("  sp  {:016x}\n  pstate {:08x}", site.sp, site.pstate);
}

}  // namespace edgevp::debug

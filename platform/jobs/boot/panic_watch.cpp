#include "platform/jobs/boot/panic_watch.h"

#include <string_view>

#include "sw/abi/pl011.h"

namespace edgevp::jobs {
namespace {

constexpr std::string_view kPanicBegins = "Kernel panic - not syncing";
constexpr std::string_view kPanicEnds = "---[ end Kernel panic";
constexpr std::size_t kLongestConsoleLine = 400;
/// A program that only prints those words is followed by more output, such as a prompt.
constexpr Picoseconds kSilenceAfterPanic = 100 * kMillisecond;

}  // namespace

PanicWatch::PanicWatch(const sc_core::sc_module_name& name, soc::Board& board)
    : sc_module(name), board_(board) {
  board.probe().add(*this);
  SC_METHOD(end_run);
  sensitive << has_stayed_silent_;
  dont_initialize();
}

void PanicWatch::transaction(const TransactionRecord& record) {
  if (record.address != abi::map::kUart.base + abi::pl011::kData || !record.is_write ||
      record.data.empty()) {
    return;
  }
  has_stayed_silent_.cancel();
  const auto character = static_cast<char>(record.data.front());
  if (character == '\n') {
    end_line();
  } else if (character != '\r' && line_.size() < kLongestConsoleLine) {
    line_ += character;
  }
}

void PanicWatch::end_line() {
  if (line_.find(kPanicEnds) != std::string::npos && !panic_.empty()) {
    has_stayed_silent_.notify(to_sc_time(kSilenceAfterPanic));
  } else if (const std::size_t start = line_.find(kPanicBegins); start != std::string::npos) {
    panic_ = line_.substr(start);
  }
  line_.clear();
}

void PanicWatch::end_run() {
  board_.probe().failure(Status::fault, {.time = now(), .device = "linux", .cause = panic_});
}

}  // namespace edgevp::jobs

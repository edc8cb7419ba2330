#pragma once

#include <string>

#include "platform/soc/board.h"

namespace edgevp::jobs {

/// Reads the console, and ends the run when Linux has panicked, since that would spin for ever.
class PanicWatch : public sc_core::sc_module, private ProbeListener {
 public:
  PanicWatch(const sc_core::sc_module_name& name, soc::Board& board);

  /// The last line that announced a panic, or nothing.
  const std::string& panic() const { return panic_; }

 private:
  SC_HAS_PROCESS(PanicWatch);
  void transaction(const TransactionRecord& record) override;
  void end_line();
  void end_run();

  soc::Board& board_;
  std::string line_;
  std::string panic_;
  sc_core::sc_event has_stayed_silent_;
};

}  // namespace edgevp::jobs

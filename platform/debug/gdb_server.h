#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/cpu/simulation/debugger.h"
#include "platform/debug/gdb_link.h"
#include "platform/debug/gdb_registers.h"
#include "platform/host/stopwatch.h"

namespace edgevp::debug {

/// Serves GDB's remote protocol for a core's cluster, with a thread for each core. It holds them
/// before the first instruction until a client connects. When the client leaves the run goes on,
/// and another may connect.
class GdbServer final : public cpu::Debugger {
 public:
  /// While the core is held, `give_up` is asked whether to drop the client and let the core go.
  GdbServer(GdbLink& link, cpu::Processor& processor, std::function<bool()> give_up);

  void stopped(const Stop& stop) override;
  void poll() override;

  /// Tells the client that the run is over.
  void report_exit(int status, std::string_view message);

 private:
  enum class Motion : std::uint8_t { held, running, stepping };

  std::string describe(const Stop& stop) const;
  void serve();
  /// Nothing for a packet that lets the core go, or has no answer.
  std::optional<std::string> answer(std::string_view packet);
  std::string query(std::string_view packet);
  std::optional<std::string> resume(std::string_view actions);
  std::string select_thread(std::string_view arguments);
  /// Nothing for all threads, any thread, or one that does not exist.
  std::optional<unsigned> core_of(std::string_view thread) const;
  std::string read_memory(std::string_view arguments);
  std::string write_memory(std::string_view arguments);
  std::string write_register(std::string_view arguments);
  std::string change_point(std::string_view arguments, bool insert);
  void print(std::string_view text);
  void detach();
  void kill();

  GdbLink& link_;
  std::vector<cpu::Processor*> cores_;
  std::vector<GdbRegisters> registers_;
  unsigned stopped_core_ = 0;
  unsigned shown_core_ = 0;  ///< Whose registers and memory the client sees.
  std::function<bool()> give_up_;
  Motion motion_ = Motion::held;
  bool awaits_first_client_ = true;
  std::string last_stop_;
  host::Stopwatch since_poll_;
};

}  // namespace edgevp::debug

#pragma once

#include <array>
#include <map>
#include <unordered_map>
#include <vector>

#include "models/cpu/architecture/block.h"
#include "platform/debug/call_tree.h"
#include "platform/formats/executables/symbols.h"

namespace edgevp::debug {

/// Charges every cycle of the core to a function and its callers. It follows BL, BLR, RET,
/// exceptions and ERET, so it needs neither frame pointers nor debug information. A function that
/// is reached by a tail call takes the place of its caller.
class Profiler final : public cpu::Observer {
 public:
  explicit Profiler(const formats::SymbolTable& symbols);

  void on_block(const cpu::Block& block, cpu::Cycles start, cpu::Cycles end) override;
  void on_exception(std::uint64_t from, std::uint64_t vector) override;
  void on_idle(cpu::Cycles start, cpu::Cycles end) override;

  const CallTree& tree() const { return tree_; }

 private:
  struct Frame {
    std::uint32_t caller = 0;  ///< This and the next are nodes of the tree.
    std::uint32_t node = 0;
    std::uint64_t return_address = 0;
    bool is_exception = false;
    bool has_run = false;
  };
  using Stack = std::vector<Frame>;

  struct KnownAddress {
    std::uint64_t address = 1;
    std::uint32_t function = 0;
  };

  std::uint32_t function_at(std::uint64_t address);
  std::uint32_t function_named(const std::string& name);
  std::uint32_t callee_of(std::uint32_t caller, std::uint32_t function);
  Stack& stack() { return stacks_[static_cast<std::size_t>(world_)]; }
  void push(std::uint64_t return_address, bool is_exception);
  void return_to(std::uint64_t address);
  void return_from_exception();

  const formats::SymbolTable& symbols_;
  CallTree tree_;
  World world_ = World::el3;
  bool exception_taken_ = false;
  std::array<Stack, kWorlds> stacks_;  ///< The first frame of each is never removed.
  std::array<std::array<KnownAddress, 4096>, kWorlds> known_addresses_;
  std::map<std::pair<World, std::string>, std::uint32_t> functions_;
  std::unordered_map<std::uint64_t, std::uint32_t> callees_;  ///< By caller and function.
};

}  // namespace edgevp::debug

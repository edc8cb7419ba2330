#include "platform/debug/profiler.h"

#include <algorithm>
#include <utility>

#include "models/cpu/architecture/bits.h"

namespace edgevp::debug {
namespace {

/// Past these, new calls are charged as if nothing had called them.
constexpr std::size_t kMaxFrames = 1 << 20;
constexpr std::size_t kMaxPaths = 1 << 18;
/// How far down the stack a return looks for its frame.
constexpr std::ptrdiff_t kLongestUnwind = 1024;

World world_of(const cpu::Block& block) {
  if (block.exception_level == 3) {
    return World::el3;
  }
  return block.secure ? World::secure : World::normal;
}

}  // namespace

Profiler::Profiler(const formats::SymbolTable& symbols) : symbols_(symbols) {
  for (std::uint32_t root = 0; root < kWorlds; ++root) {
    const auto world = static_cast<World>(root);
    tree_.functions.push_back({std::string(name(world)), world});
    tree_.nodes.push_back({.function = root, .parent = root});
    stacks_[root] = {{.caller = root, .node = root}};
  }
}

void Profiler::on_block(const cpu::Block& block, cpu::Cycles start, cpu::Cycles end) {
  const World previous = std::exchange(world_, world_of(block));
  if (std::exchange(exception_taken_, false) && world_ == previous) {
    push(0, true);
  }

  Frame& frame = stack().back();
  const std::uint32_t function = function_at(block.address);
  if (!std::exchange(frame.has_run, true) || tree_.nodes[frame.node].function != function) {
    frame.node = callee_of(frame.caller, function);
    ++tree_.nodes[frame.node].calls;
  }
  tree_.nodes[frame.node].own += {.cycles = end - start, .instructions = block.words.size()};

  const std::uint32_t last = block.words.back();
  if (cpu::is(last, "1001 01ii iiii iiii iiii iiii iiii iiii") ||  // BL
      cpu::is(last, "1101 0110 0011 1111 0000 00nn nnn0 0000")) {  // BLR
    push(block.address + block.words.size() * cpu::kInstructionBytes, false);
  } else if (cpu::is(last, "1101 0110 0101 1111 0000 00nn nnn0 0000") ||  // RET
             cpu::is(last, "1101 0110 0001 1111 0000 0011 1100 0000")) {  // BR X30, in longjmp
    return_to(block.next_address);
  } else if (cpu::is(last, "1101 0110 1001 1111 0000 0011 1110 0000")) {  // ERET
    return_from_exception();
  }
}

void Profiler::on_exception(std::uint64_t /*from*/, std::uint64_t /*vector*/) {
  exception_taken_ = true;
}

void Profiler::on_idle(cpu::Cycles start, cpu::Cycles end) {
  const std::uint32_t node = callee_of(stack().back().node, function_named("(asleep)"));
  tree_.nodes[node].own.cycles += end - start;
}

void Profiler::push(std::uint64_t return_address, bool is_exception) {
  if (stack().size() == kMaxFrames) {
    stack().resize(1);
  }
  const std::uint32_t caller = stack().back().node;
  stack().push_back({.caller = caller,
                     .node = caller,
                     .return_address = return_address,
                     .is_exception = is_exception});
}

void Profiler::return_to(std::uint64_t address) {
  const auto top = stack().rbegin();
  const auto bottom = top + std::min(std::ssize(stack()), kLongestUnwind);
  if (const auto called = std::ranges::find(top, bottom, address, &Frame::return_address);
      called != bottom && called + 1 != stack().rend()) {
    stack().erase(called.base() - 1, stack().end());
    return;
  }
  // A longjmp lands in a function that is still on the stack.
  const auto resumed =
      std::ranges::find(top, bottom, function_at(address),
                        [this](const Frame& frame) { return tree_.nodes[frame.node].function; });
  if (resumed != bottom) {
    stack().erase(resumed.base(), stack().end());
  }
}

void Profiler::return_from_exception() {
  Stack& frames = stack();
  bool found = false;
  while (!found && frames.size() > 1) {
    found = frames.back().is_exception;
    frames.pop_back();
  }
}

std::uint32_t Profiler::function_at(std::uint64_t address) {
  auto& addresses = known_addresses_[static_cast<std::size_t>(world_)];
  KnownAddress& known = addresses[address / cpu::kInstructionBytes % addresses.size()];
  if (known.address != address) {
    const formats::Symbol* symbol = symbols_.containing(address);
    known = {address, function_named(symbol != nullptr ? symbol->name : "(no symbol)")};
  }
  return known.function;
}

std::uint32_t Profiler::function_named(const std::string& name) {
  const auto [entry, is_new] = functions_.try_emplace({world_, name}, tree_.functions.size());
  if (is_new) {
    tree_.functions.push_back({name, world_});
  }
  return entry->second;
}

std::uint32_t Profiler::callee_of(std::uint32_t caller, std::uint32_t function) {
  const std::uint64_t key = std::uint64_t{caller} << 32 | function;
  if (const auto known = callees_.find(key); known != callees_.end()) {
    return known->second;
  }
  for (std::uint32_t above = caller; above >= kWorlds; above = tree_.nodes[above].parent) {
    if (tree_.nodes[above].function == function) {
      return callees_[key] = above;
    }
  }
  if (tree_.nodes.size() >= kMaxPaths && caller >= kWorlds) {
    return callee_of(static_cast<std::uint32_t>(world_), function);
  }
  tree_.nodes.push_back({.function = function, .parent = caller});
  return callees_[key] = tree_.nodes.size() - 1;
}

}  // namespace edgevp::debug

#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "sw/devices/fp16/driver/engine.h"
#include "sw/devices/fp16/registers.h"

namespace edgevp::drivers::fp16 {

/// Operations that are prepared once and dispatched many times. Preparing freezes their shapes and
/// addresses; the data may change between dispatches.
///
/// An engine without a gather unit runs the same program, with the same results: the core then
/// takes windows, folds them and reorders elements, through a scratch area.
class Program {
 public:
  /// Room for one operation.
  struct Slot {
    abi::fp16::Descriptor for_engine;
    abi::fp16::Descriptor whole;
  };

  /// Of inputs, and of outputs.
  static constexpr std::size_t kMaxBuffers = 8;

  /// Adding more than the program has room for stops the firmware.
  Program(const Engine& engine, std::span<Slot> slots) : engine_(engine), slots_(slots) {}

  /// Names memory that the core writes and the program reads. Each dispatch cleans it.
  void add_input(const void* memory, std::size_t bytes);

  /// Names memory that the program writes and the core uses. Each dispatch flushes it before and
  /// invalidates it after. Memory that only the engine touches need not be named.
  void add_output(void* memory, std::size_t bytes);

  void add(const abi::fp16::Descriptor& operation);

  /// Forgets all that was added.
  void clear();

  /// What dispatch() needs: nothing, if the engine has a gather unit.
  std::size_t scratch_bytes() const { return scratch_bytes_; }

  /// Returns when the operations have ended, or one has failed or stopped. `scratch` starts on a
  /// cache line, and is free again afterwards.
  Outcome dispatch(void* scratch = nullptr);

 private:
  bool is_shared(const Slot& slot) const;
  bool core_goes_before(const Slot& slot) const;
  bool core_goes_after(const Slot& slot) const;
  void link();
  Outcome run_chains();

  const Engine& engine_;
  std::span<Slot> slots_;
  std::size_t slot_count_ = 0;
  std::array<std::span<const std::byte>, kMaxBuffers> inputs_;
  std::size_t input_count_ = 0;
  std::array<std::span<std::byte>, kMaxBuffers> outputs_;
  std::size_t output_count_ = 0;
  std::size_t scratch_bytes_ = 0;
  std::byte* scratch_ = nullptr;
  bool linked_ = false;
};

}  // namespace edgevp::drivers::fp16

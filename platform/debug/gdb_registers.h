#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/cpu/translator/engine.h"

namespace edgevp::cpu {
class Processor;
}

namespace edgevp::debug {

/// The core's registers as GDB numbers them. Values are little-endian bytes.
class GdbRegisters {
 public:
  explicit GdbRegisters(cpu::Processor& processor);

  /// GDB's target description, in XML.
  const std::string& description() const { return description_; }

  std::string read_all() const;
  std::optional<std::string> read(std::size_t number) const;
  /// False for a system register, or a value of the wrong size.
  bool write(std::size_t number, std::string_view bytes) const;

 private:
  struct Register {
    std::size_t bytes;
    std::function<cpu::Vector()> read;
    std::function<void(cpu::Vector)> write;
  };

  void add(std::string_view name, std::string_view type, Register access);
  void add_general(cpu::Processor& processor);
  void add_vector(cpu::Processor& processor);
  void add_system(const cpu::Processor& processor);

  std::vector<Register> registers_;
  std::string description_;
};

}  // namespace edgevp::debug

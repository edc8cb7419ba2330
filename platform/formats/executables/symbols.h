#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace edgevp::formats {

struct Symbol {
  std::string name;  ///< For C++, demangled and without parameters: `nn::Network::forward`.
  uint64_t address = 0;
  uint64_t size = 0;     ///< 0 for a label of an assembler or a linker script.
  bool is_code = false;  ///< A function, or a label in an executable section.
  bool is_global = false;
  uint64_t label_limit = 0;  ///< The end of a label's section, which it cannot cover.
};

/// The symbols of a program, for lookup in both directions.
class SymbolTable {
 public:
  SymbolTable() = default;
  explicit SymbolTable(std::vector<Symbol> symbols);

  /// The symbol of that name, a global one before a local one; null if there is none.
  const Symbol* find(std::string_view name) const;
  /// The function or object that holds the address, else the label before it, else null.
  const Symbol* containing(uint64_t address) const;
  /// `main+0x1c`, `main`, or an empty string where no symbol covers the address.
  std::string describe(uint64_t address) const;

  /// In order of address.
  const std::vector<Symbol>& all() const { return symbols_; }

 private:
  std::vector<Symbol> symbols_;
};

/// A linker's name for a symbol as a programmer would write it, without parameters.
std::string readable_symbol_name(const char* linker_name);

}  // namespace edgevp::formats

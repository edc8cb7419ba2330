#include "platform/formats/executables/symbols.h"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <tuple>

namespace edgevp::formats {

SymbolTable::SymbolTable(std::vector<Symbol> symbols) : symbols_(std::move(symbols)) {
  // Lookup walks backwards, so the best name for an address comes last.
  std::ranges::stable_sort(symbols_, {}, [](const Symbol& symbol) {
    return std::tuple(symbol.address, symbol.size != 0, symbol.is_global);
  });
}

const Symbol* SymbolTable::find(std::string_view name) const {
  const Symbol* found = nullptr;
  for (const Symbol& symbol : symbols_) {
    if (symbol.name == name && (found == nullptr || (symbol.is_global && !found->is_global))) {
      found = &symbol;
    }
  }
  return found;
}

const Symbol* SymbolTable::containing(uint64_t address) const {
  const Symbol* label = nullptr;
  auto symbol = std::ranges::upper_bound(symbols_, address, {}, &Symbol::address);
  while (symbol != symbols_.begin()) {
    --symbol;
    if (symbol->size != 0) {
      return address - symbol->address < symbol->size ? &*symbol : label;
    }
    if (label == nullptr && address < symbol->label_limit) {
      label = &*symbol;
    }
  }
  return label;
}

std::string SymbolTable::describe(uint64_t address) const {
  const Symbol* symbol = containing(address);
  if (symbol == nullptr) {
    return {};
  }
  const uint64_t offset = address - symbol->address;
  return offset == 0 ? symbol->name : fmt::format("{}+{:#x}", symbol->name, offset);
}

std::string readable_symbol_name(const char* linker_name) {
  if (!std::string_view(linker_name).starts_with("_Z")) {
    return linker_name;
  }
  const std::unique_ptr<char, void (*)(void*)> demangled(
      __cxxabiv1::__cxa_demangle(linker_name, nullptr, nullptr, nullptr), std::free);
  if (!demangled) {
    return linker_name;
  }

  std::string name = demangled.get();
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  for (size_t at = name.find(kAnonymous); at != std::string::npos; at = name.find(kAnonymous)) {
    name.erase(at, kAnonymous.size());
  }

  // The parameters are the last bracketed group, unless that belongs to an enclosing function.
  const size_t close = name.rfind(')');
  if (close == std::string::npos || name.find("::", close) != std::string::npos) {
    return name;
  }
  int depth = 0;
  for (size_t at = close; at > 0; --at) {
    depth += static_cast<int>(name[at] == ')') - static_cast<int>(name[at] == '(');
    if (depth == 0) {
      return name.substr(0, at);
    }
  }
  return name;
}

}  // namespace edgevp::formats

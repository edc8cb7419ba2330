#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>

#include "models/common/lazy_bytes.h"
#include "models/cpu/architecture/mmu.h"
#include "models/cpu/simulation/bus_port.h"

namespace edgevp::cpu {

/// A translated page, and the host's copy of it where both the MMU and the bus allow direct access.
struct Page : Translation {
  std::uint8_t* host = nullptr;  ///< The bus allows reading.
  std::uint8_t* for_read = nullptr;
  std::uint8_t* for_write = nullptr;
};

/// The translations that one exception level and security state has used. This is the functional
/// TLB: it costs no time and evicts nothing, so what it holds does not depend on being observed.
class AddressSpace {
 public:
  /// How a table walk reads descriptors that DMI does not reach.
  enum class Walk : std::uint8_t { direct_only, timed, debug };

  explicit AddressSpace(BusPort& bus);

  const Regime& regime() const { return regime_; }
  /// Forgets every page, and translates by `regime` from now on.
  void reset(const Regime& regime);
  /// Whether firmware has touched so many pages that it is time to start afresh.
  bool is_full() const { return pages_.size() > kMaxPages; }

  /// Null if the address faults, or finding out would take a bus transaction.
  const Page* find(std::uint64_t address) {
    const Recent& recent = recent_[(address >> kPageBits) % recent_.size()];
    return recent.number == address >> kPageBits ? recent.page : find_slowly(address);
  }

  /// Like `find`, but uses the bus if it must, and says why it failed.
  std::optional<Fault> resolve(std::uint64_t address, const Page*& page);

  /// Walks the tables of any regime, remembering nothing.
  std::optional<Fault> walk(const Regime& regime, std::uint64_t address, Walk how,
                            Translation& result);

  /// For Engine: the pages that may be both read and written without any check.
  void** page_table() const { return reinterpret_cast<void**>(page_table_.bytes().data()); }

 private:
  static constexpr std::size_t kMaxPages = 1 << 19;

  struct Recent {
    std::uint64_t number = ~std::uint64_t{0};
    const Page* page = nullptr;
  };

  const Page* find_slowly(std::uint64_t address);
  const Page* insert(std::uint64_t address, const Translation& translation);

  BusPort& bus_;
  Regime regime_;
  std::unordered_map<std::uint64_t, Page> pages_;
  std::array<Recent, 4096> recent_;
  LazyBytes page_table_;
};

}  // namespace edgevp::cpu

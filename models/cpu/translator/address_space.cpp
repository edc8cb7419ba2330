#include "models/cpu/translator/address_space.h"

#include <cstring>

#include "models/cpu/architecture/bits.h"
#include "models/cpu/translator/engine.h"

namespace edgevp::cpu {
namespace {

constexpr std::uint64_t kPageTableEntries = std::uint64_t{1}
                                            << (Engine::kPageTableBits - kPageBits);

}  // namespace

AddressSpace::AddressSpace(BusPort& bus)
    : bus_(bus), page_table_(kPageTableEntries * sizeof(void*)) {}

void AddressSpace::reset(const Regime& regime) {
  for (const auto& [number, page] : pages_) {
    recent_[number % recent_.size()] = {};
    if (number < kPageTableEntries) {
      page_table()[number] = nullptr;
    }
  }
  pages_.clear();
  regime_ = regime;
}

const Page* AddressSpace::find_slowly(std::uint64_t address) {
  const std::uint64_t number = address >> kPageBits;
  if (const auto known = pages_.find(number); known != pages_.end()) {
    recent_[number % recent_.size()] = {number, &known->second};
    return &known->second;
  }
  Translation translation;
  return walk(regime_, address, Walk::direct_only, translation) ? nullptr
                                                                : insert(address, translation);
}

std::optional<Fault> AddressSpace::resolve(std::uint64_t address, const Page*& page) {
  page = find(address);
  if (page != nullptr) {
    return std::nullopt;
  }
  Translation translation;
  const auto fault = walk(regime_, address, Walk::timed, translation);
  if (!fault) {
    page = insert(address, translation);
  }
  return fault;
}

std::optional<Fault> AddressSpace::walk(const Regime& regime, std::uint64_t address, Walk how,
                                        Translation& result) {
  const auto read = [this, how](std::uint64_t physical, bool secure, std::uint64_t& descriptor) {
    if (const std::uint8_t* host = bus_.direct(physical, secure, false)) {
      std::memcpy(&descriptor, host, sizeof descriptor);
      return Response::okay;
    }
    if (how == Walk::direct_only) {
      return Response::slave_error;
    }
    const BusPort::Request request{
        .physical = physical,
        .data = {reinterpret_cast<std::uint8_t*>(&descriptor), sizeof descriptor},
        .secure = secure,
        .kind = AccessKind::table_walk};
    return how == Walk::timed ? bus_.transport(request) : bus_.debug(request);
  };
  return translate(regime, address, read, result);
}

const Page* AddressSpace::insert(std::uint64_t address, const Translation& translation) {
  const std::uint64_t number = address >> kPageBits;
  Page& page = pages_[number] = {translation};
  page.host = bus_.direct(page.physical, page.mapping.secure, false);
  page.for_read = page.readable ? page.host : nullptr;
  page.for_write = page.writable ? bus_.direct(page.physical, page.mapping.secure, true) : nullptr;

  // The engine's table has no read-only bit, and checks no alignment.
  if (number < kPageTableEntries && page.for_write != nullptr && page.for_read == page.for_write &&
      !bit(regime_.sctlr, sctlr::kA)) {
    page_table()[number] =
        reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(page.host) - page_base(address));
  }
  return &page;
}

}  // namespace edgevp::cpu

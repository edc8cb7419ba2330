#include "models/tzc/tzc400.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/common/response.h"

namespace edgevp::tzc {

namespace reg = abi::tzc;

namespace {

constexpr std::array<std::uint8_t, 12> kIdentificationBytes = {0x04, 0x00, 0x00, 0x00, 0x60, 0xb4,
                                                               0x2b, 0x00, 0x0d, 0xf0, 0x05, 0xb1};
constexpr std::uint64_t kAllAddresses = (std::uint64_t{1} << reg::kAddressBits) - 1;
constexpr std::uint32_t kSecureAccess = reg::kSecureRead | reg::kSecureWrite;

}  // namespace

Tzc400::Tzc400(const sc_core::sc_module_name& name, const Config& config, Probe& probe)
    : RegisterDevice(name, probe, config.latency), memory_base_(config.memory_base) {
  regions_[0] = {.top = kAllAddresses,
                 .attributes = kSecureAccess | reg::kRegionEnabled,
                 .id_access = reg::kEveryInitiator};

  define(reg::kBuildConfig, {.name = "BUILD_CONFIG", .read = [] {
                               return (reg::kAddressBits - 1) << 8 | (reg::kRegions - 1);
                             }});
  define(reg::kAction, {.name = "ACTION",
                        .read = [this] { return action_; },
                        .write =
                            [this](auto value) {
                              action_ = merge(action_, value) &
                                        (reg::kActionError | reg::kActionInterrupt);
                              update();
                            }});
  const auto gate = [this] { return gate_open_ ? reg::kGateRequestOpen | reg::kGateIsOpen : 0; };
  define(reg::kGateKeeper, {.name = "GATE_KEEPER", .read = gate, .write = [=, this](auto value) {
                              gate_open_ = (merge(gate(), value) & reg::kGateRequestOpen) != 0;
                              permissions_changed();
                            }});
  define(reg::kSpeculationControl, "SPECULATION_CTRL", speculation_, 0x3);
  define_status_registers();
  for (unsigned index = 0; index < reg::kRegions; ++index) {
    define_region(index);
  }
  for (unsigned index = 0; index < kIdentificationBytes.size(); ++index) {
    define(reg::kIdentification + 4 * index,
           {.name = "ID", .read = [index] { return kIdentificationBytes[index]; }});
  }

  from_bus.register_b_transport(this, &Tzc400::filter);
  from_bus.register_transport_dbg(this, &Tzc400::filter_debug);
  from_bus.register_get_direct_mem_ptr(this, &Tzc400::filter_dmi);
  to_memory.register_invalidate_direct_mem_ptr(this, &Tzc400::pass_invalidation);
}

void Tzc400::define_status_registers() {
  define(reg::kInterruptStatus, {.name = "INT_STATUS", .read = [this] { return status_; }});
  define(reg::kInterruptClear, {.name = "INT_CLEAR", .write = [this](auto value) {
                                  status_ = (value & reg::kStatusFailed) != 0 ? 0 : status_;
                                  update();
                                }});
  define_bound(reg::kFailAddress, "FAIL_ADDRESS", fail_address_, false);
  define(reg::kFailControl, {.name = "FAIL_CONTROL", .read = [this] { return fail_control_; }});
  define(reg::kFailId, {.name = "FAIL_ID", .read = [this] { return fail_id_; }});
}

void Tzc400::define_region(unsigned index) {
  Region& region = regions_[index];
  const std::uint32_t at = reg::region(index);
  const std::string name = fmt::format("REGION{}_", index);
  define_bound(at + reg::kRegionBase, name + "BASE", region.base, index != 0);
  define_bound(at + reg::kRegionTop, name + "TOP", region.top, index != 0);

  const auto define_rights = [&](std::uint32_t offset, const char* suffix, std::uint32_t& rights,
                                 std::uint32_t writable) {
    define(at + offset, {.name = name + suffix,
                         .read = [&rights] { return rights; },
                         .write =
                             [this, &rights, writable](auto value) {
                               rights = (rights & ~writable) | (merge(rights, value) & writable);
                               permissions_changed();
                             }});
  };
  define_rights(reg::kRegionAttributes, "ATTRIBUTES", region.attributes,
                kSecureAccess | (index != 0 ? reg::kRegionEnabled : 0));
  define_rights(reg::kRegionIdAccess, "ID_ACCESS", region.id_access, ~0U);
}

void Tzc400::define_bound(std::uint32_t offset, const std::string& name, std::uint64_t& bound,
                          bool writable) {
  for (const unsigned shift : {0U, 32U}) {
    Register half{.name = name + (shift == 0 ? "_LOW" : "_HIGH"),
                  .read = [&bound, shift] { return static_cast<std::uint32_t>(bound >> shift); }};
    if (writable) {
      half.write = [this, &bound, shift](std::uint32_t value) {
        const std::uint64_t bits =
            std::uint64_t{lanes()} << shift & kAllAddresses & ~(reg::kGranule - 1);
        bound = (bound & ~bits) | (std::uint64_t{value} << shift & bits);
        permissions_changed();
      };
    }
    define(offset + shift / 8, std::move(half));
  }
}

void Tzc400::permissions_changed() {
  pass_invalidation(0, kAllAddresses);
}

void Tzc400::pass_invalidation(sc_dt::uint64 first, sc_dt::uint64 last) {
  from_bus->invalidate_direct_mem_ptr(first, last);
}

void Tzc400::update() {
  interrupt.set((status_ & reg::kStatusFailed) != 0 && (action_ & reg::kActionInterrupt) != 0);
}

Permission Tzc400::permission_at(std::uint64_t address, const Origin& who) const {
  return gate_open_ ? look_up(regions_, address, who) : Permission{};
}

std::optional<Tzc400::Refusal> Tzc400::check(const tlm::tlm_generic_payload& payload,
                                             const PayloadBytes& bytes) const {
  std::uint64_t address = memory_base_ + payload.get_address();
  const std::uint64_t last = address + std::max(bytes.extent(), 1U) - 1;
  for (;;) {
    const Permission permission = permission_at(address, origin_of(payload));
    if (!(payload.is_write() ? permission.write : permission.read)) {
      return Refusal{address, permission.overlap};
    }
    if (permission.last >= last) {
      return std::nullopt;
    }
    address = permission.last + 1;
  }
}

void Tzc400::filter(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  // A payload without data only accounts for the time of an access that was checked already.
  const PayloadBytes bytes(payload);
  const auto refusal = payload.get_data_ptr() != nullptr ? check(payload, bytes) : std::nullopt;
  if (!refusal) {
    to_memory->b_transport(payload, delay);
    return;
  }
  if (payload.is_read()) {
    bytes.for_each_run([](std::uint64_t /*address*/, auto data) { std::ranges::fill(data, 0); });
  }
  const bool with_error = (action_ & reg::kActionError) != 0;
  payload.set_response_status(with_error ? kDeniedResponse : tlm::TLM_OK_RESPONSE);
  silent_refusals_ += with_error ? 0 : 1;
  record(*refusal, payload, now() + delay.value());
}

void Tzc400::record(const Refusal& refusal, const tlm::tlm_generic_payload& payload,
                    Picoseconds time) {
  const Origin& who = origin_of(payload);
  if ((status_ & reg::kStatusFailed) != 0) {
    status_ |= reg::kStatusOverrun;
  } else {
    status_ |= reg::kStatusFailed;
    fail_address_ = refusal.address;
    fail_control_ = (payload.is_write() ? reg::kFailWrite : 0) |
                    (who.secure ? 0 : reg::kFailNonSecure) |
                    (who.privileged ? reg::kFailPrivileged : 0);
    fail_id_ = who.initiator_id;
  }
  status_ |= refusal.overlap ? reg::kStatusOverlap : 0;
  update();

  const char* reason = refusal.overlap ? ": two regions overlap there" : "";
  probe().warning(
      {.time = time,
       .device = basename(),
       .cause = fmt::format("refused a {} {} {:#x} by {}{}", who.secure ? "secure" : "non-secure",
                            payload.is_write() ? "write to" : "read of", refusal.address,
                            who.initiator, gate_open_ ? reason : ": the gate is closed"),
       .pc = who.pc,
       .kind = "violation"});
}

unsigned Tzc400::filter_debug(tlm::tlm_generic_payload& payload) {
  return check(payload, PayloadBytes::of_debug(payload)) ? 0 : to_memory->transport_dbg(payload);
}

bool Tzc400::filter_dmi(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi) {
  const Permission permission =
      permission_at(memory_base_ + payload.get_address(), origin_of(payload));
  const bool granted = (payload.is_write() ? permission.write : permission.read) &&
                       to_memory->get_direct_mem_ptr(payload, dmi);

  const std::uint64_t first = std::max<std::uint64_t>(
      dmi.get_start_address(), std::max(permission.first, memory_base_) - memory_base_);
  if (granted) {
    dmi.set_dmi_ptr(dmi.get_dmi_ptr() + (first - dmi.get_start_address()));
    dmi.set_granted_access(static_cast<tlm::tlm_dmi::dmi_access_e>(
        (permission.read && dmi.is_read_allowed() ? tlm::tlm_dmi::DMI_ACCESS_READ : 0) |
        (permission.write && dmi.is_write_allowed() ? tlm::tlm_dmi::DMI_ACCESS_WRITE : 0)));
  }
  dmi.set_start_address(first);
  dmi.set_end_address(
      std::min<std::uint64_t>(dmi.get_end_address(), permission.last - memory_base_));
  return granted;
}

}  // namespace edgevp::tzc

#include <fmt/core.h>

#include <array>
#include <utility>

#include "models/gic/gic.h"

namespace edgevp::gic {

namespace reg = abi::gic;

namespace {

constexpr std::uint32_t kDistributorImplementer = 0x0200'143b;
constexpr std::array<std::uint8_t, 12> kIdentificationBytes = {0x04, 0x00, 0x00, 0x00, 0x90, 0xb4,
                                                               0x2b, 0x00, 0x0d, 0xf0, 0x05, 0xb1};

/// A field where writing 1 stores `value` and writing 0 does nothing.
auto on_one(bool Interrupt::*flag, bool value, unsigned first_id = 0) {
  return [=](unsigned id, Interrupt& interrupt, std::uint32_t field) {
    if ((field & 1) != 0 && id >= first_id) {
      interrupt.*flag = value;
    }
  };
}

}  // namespace

Distributor::Distributor(const sc_core::sc_module_name& name, Probe& probe, Picoseconds latency,
                         Arbiter& state, std::function<void()> changed)
    : Frame(name, probe, latency, state, std::move(changed)) {
  std::uint32_t& control = state.distributor_control;
  add(reg::kDistributorControl,
      {.name = "GICD_CTLR",
       .read = [this, &control] { return secure() ? control : control >> 1; },
       .write =
           [this, &control](std::uint32_t value) {
             control = secure() ? value & (reg::kEnableGroup0 | reg::kEnableGroup1)
                                : (control & reg::kEnableGroup0) | (value & 1) << 1;
           }});
  add(reg::kType, {.name = "GICD_TYPER", .read = [this] {
                     return reg::kTypeSecurityExtensions |
                            (arbiter().cores() - 1) << reg::kTypeCoresShift |
                            (reg::kInterrupts / 32 - 1);
                   }});
  add(reg::kDistributorId, {.name = "GICD_IIDR", .read = [] { return kDistributorImplementer; }});
  add(reg::kSoftwareInterrupt,
      {.name = "GICD_SGIR", .write = [this](auto value) { write_software_interrupt(value); }});
  for (unsigned index = 0; index < kIdentificationBytes.size(); ++index) {
    add(reg::kIdentification + 4 * index,
        {.name = "GICD_ID", .read = [index] { return kIdentificationBytes[index]; }});
  }

  add_flag_arrays();
  add_core_arrays();
  add_array(
      reg::kPriority, "GICD_IPRIORITYR", 8,
      [this](const Interrupt& interrupt) -> std::uint8_t {
        return secure() ? interrupt.priority : interrupt.priority << 1;
      },
      [this](unsigned /*id*/, Interrupt& interrupt, std::uint32_t field) {
        interrupt.priority = priority_as_written(field);
      });
  add_array(
      reg::kConfiguration, "GICD_ICFGR", 2,
      [](const Interrupt& interrupt) { return interrupt.edge_triggered ? 2 : 0; },
      [](unsigned id, Interrupt& interrupt, std::uint32_t field) {
        if (id >= reg::kFirstShared) {
          interrupt.edge_triggered = (field & 2) != 0;
        }
      });
}

void Distributor::add_flag_arrays() {
  add_array(
      reg::kGroup, "GICD_IGROUPR", 1,
      [this](const Interrupt& interrupt) { return secure() && interrupt.group1; },
      [this](unsigned /*id*/, Interrupt& interrupt, std::uint32_t field) {
        if (secure()) {
          interrupt.group1 = field != 0;
        }
      });

  // Software-generated interrupts are always enabled, and have pending registers of their own.
  const FieldReader enabled = &Interrupt::enabled;
  const FieldReader pending = &Interrupt::pending;
  const FieldReader active = &Interrupt::active;
  for (const bool set : {true, false}) {
    add_array(set ? reg::kSetEnable : reg::kClearEnable, set ? "GICD_ISENABLER" : "GICD_ICENABLER",
              1, enabled, on_one(&Interrupt::enabled, set, reg::kFirstPrivate));
    add_array(set ? reg::kSetPending : reg::kClearPending, set ? "GICD_ISPENDR" : "GICD_ICPENDR", 1,
              pending, on_one(&Interrupt::latched, set, reg::kFirstPrivate));
    add_array(set ? reg::kSetActive : reg::kClearActive, set ? "GICD_ISACTIVER" : "GICD_ICACTIVER",
              1, active, on_one(&Interrupt::active, set));
  }
}

/// Those with a bit for each core.
void Distributor::add_core_arrays() {
  const auto existing = [this](std::uint32_t cores) {
    return cores & ((1U << arbiter().cores()) - 1);
  };
  for (const bool set : {true, false}) {
    add_array(
        set ? reg::kSetSoftwarePending : reg::kClearSoftwarePending,
        set ? "GICD_SPENDSGIR" : "GICD_CPENDSGIR", 8, &Interrupt::senders,
        [=](unsigned /*id*/, Interrupt& interrupt, std::uint32_t field) {
          interrupt.senders =
              existing(set ? interrupt.senders | field : interrupt.senders & ~field);
        },
        reg::kFirstPrivate);
  }
  // With one core the targets read as zero and ignore writes.
  add_array(
      reg::kTargets, "GICD_ITARGETSR", 8,
      [this](const Interrupt& interrupt) { return arbiter().cores() > 1 ? interrupt.targets : 0; },
      [this, existing](unsigned id, Interrupt& interrupt, std::uint32_t field) {
        if (id >= reg::kFirstShared && arbiter().cores() > 1) {
          interrupt.targets = existing(field);
        }
      });
}

void Distributor::add_array(std::uint32_t offset, const std::string& name, unsigned bits,
                            const FieldReader& read, const FieldWriter& write, unsigned count) {
  const unsigned per_word = 32 / bits;
  for (unsigned first = 0; first < count; first += per_word) {
    const auto read_word = [=, this] {
      std::uint32_t word = 0;
      for (unsigned slot = 0; slot < per_word; ++slot) {
        if (arbiter().is_visible(first + slot, secure())) {
          word |= read(arbiter().interrupt(first + slot)) << slot * bits;
        }
      }
      return word;
    };
    const auto write_word = [=, this](std::uint32_t word) {
      for (unsigned slot = 0; slot < per_word; ++slot) {
        const unsigned id = first + slot;
        if ((lanes() >> slot * bits & 1) != 0 && arbiter().is_visible(id, secure())) {
          write(id, arbiter().interrupt(id), word >> slot * bits & ((1U << bits) - 1));
        }
      }
    };
    add(offset + first / per_word * 4, {.name = fmt::format("{}{}", name, first / per_word),
                                        .read = read_word,
                                        .write = write_word});
  }
}

void Distributor::write_software_interrupt(std::uint32_t value) {
  const std::uint32_t filter = value & reg::kSoftwareFilterMask;
  const unsigned sender = arbiter().core();
  const bool group1 = !secure() || (value & reg::kSoftwareGroup1) != 0;
  for (unsigned core = 0; core < arbiter().cores(); ++core) {
    const bool is_target =
        filter == 0 ? (value & reg::kSoftwareTargetCore0 << core) != 0
                    : filter == (core == sender ? reg::kSoftwareToSelf : reg::kSoftwareToOthers);
    Interrupt& interrupt = arbiter().of_core(core).interrupt(value % reg::kFirstPrivate);
    if (is_target && interrupt.group1 == group1) {
      interrupt.senders |= 1U << sender;
    }
  }
}

}  // namespace edgevp::gic

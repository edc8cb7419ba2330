#include "platform/debug/gdb_registers.h"

#include <fmt/core.h>

#include <cstring>

#include "models/cpu/privileged/processor.h"

namespace edgevp::debug {
namespace {

using cpu::Vector;

/// The union by which `$v0.s.f[1]` is the second single-precision lane, as on AArch64 Linux.
std::string describe_lanes() {
  struct Lane {
    char name;
    unsigned bits;
    const char* floating_type;
  };
  std::string types;
  std::string views;
  for (const auto& [name, bits, floating_type] :
       {Lane{'d', 64, "ieee_double"}, Lane{'s', 32, "ieee_single"}, Lane{'h', 16, "ieee_half"},
        Lane{'b', 8, nullptr}}) {
    std::string fields;
    const auto add_field = [&, lane = name, count = 128 / bits](char kind, std::string_view type) {
      types += fmt::format(R"(<vector id="{}{}" type="{}" count="{}"/>)", lane, kind, type, count);
      fields += fmt::format(R"(<field name="{1}" type="{0}{1}"/>)", lane, kind);
    };
    if (floating_type != nullptr) {
      add_field('f', floating_type);
    }
    add_field('u', fmt::format("uint{}", bits));
    add_field('s', fmt::format("int{}", bits));
    types += fmt::format(R"(<union id="lanes_{}">{}</union>)", name, fields);
    views += fmt::format(R"(<field name="{0}" type="lanes_{0}"/>)", name);
  }
  return fmt::format(R"({}<union id="lanes">{}</union>)", types, views);
}

}  // namespace

GdbRegisters::GdbRegisters(cpu::Processor& processor) {
  description_ = "<target><architecture>aarch64</architecture><osabi>none</osabi>";
  description_ += R"(<feature name="org.gnu.gdb.aarch64.core">)";
  add_general(processor);
  description_ += R"(</feature><feature name="org.gnu.gdb.aarch64.fpu">)" + describe_lanes();
  add_vector(processor);
  description_ += R"(</feature><feature name="edgevp.system">)";
  add_system(processor);
  description_ += "</feature></target>";
}

void GdbRegisters::add(std::string_view name, std::string_view type, Register access) {
  description_ +=
      fmt::format(R"(<reg name="{}" bitsize="{}" type="{}"{}/>)", name, 8 * access.bytes, type,
                  access.write ? "" : R"( group="system" save-restore="no")");
  registers_.push_back(std::move(access));
}

void GdbRegisters::add_general(cpu::Processor& processor) {
  for (unsigned index = 0; index < 31; ++index) {
    add(fmt::format("x{}", index), "int",
        {8, [&processor, index] { return Vector{processor.registers().x(index)}; },
         [&processor, index](Vector value) { processor.registers().set_x(index, value[0]); }});
  }
  add("sp", "data_ptr",
      {8, [&] { return Vector{processor.registers().sp()}; },
       [&](Vector value) { processor.registers().set_sp(value[0]); }});
  add("pc", "code_ptr",
      {8, [&] { return Vector{processor.registers().pc()}; },
       [&](Vector value) { processor.registers().set_pc(value[0]); }});
  add("cpsr", "uint32",
      {4, [&] { return Vector{processor.pstate()}; },
       [&](Vector value) { processor.registers().set_nzcv(value[0] & cpu::pstate::kNzcvMask); }});
}

void GdbRegisters::add_vector(cpu::Processor& processor) {
  for (unsigned index = 0; index < 32; ++index) {
    add(fmt::format("v{}", index), "lanes",
        {16, [&processor, index] { return processor.registers().vector(index); },
         [&processor, index](Vector value) { processor.registers().set_vector(index, value); }});
  }
  add("fpsr", "uint32",
      {4, [&] { return Vector{processor.registers().fpsr()}; },
       [&](Vector value) { processor.registers().set_fpsr(value[0]); }});
  add("fpcr", "uint32",
      {4, [&] { return Vector{processor.registers().fpcr()}; },
       [&](Vector value) { processor.registers().set_fpcr(value[0]); }});
}

void GdbRegisters::add_system(const cpu::Processor& processor) {
  const auto show = [this](std::string_view name, unsigned level, const std::uint64_t& value) {
    add(fmt::format("{}_el{}", name, level), "uint64", {8, [&value] { return Vector{value}; }});
  };
  for (const unsigned level : {1U, 3U}) {
    const cpu::State::Bank& bank = processor.state.bank(level);
    show("elr", level, bank.elr);
    show("spsr", level, bank.spsr);
    show("esr", level, bank.esr);
    show("far", level, bank.far);
    show("vbar", level, bank.vbar);
    show("sctlr", level, bank.sctlr);
    show("tcr", level, bank.tcr);
    show("mair", level, bank.mair);
    show("ttbr0", level, bank.ttbr0);
  }
  show("ttbr1", 1, processor.state.el1.ttbr1);
  show("cpacr", 1, processor.state.cpacr);
  show("scr", 3, processor.state.scr);
  show("tpidr", 0, processor.state.thread_pointer);
}

std::string GdbRegisters::read_all() const {
  std::string bytes;
  for (std::size_t number = 0; number < registers_.size(); ++number) {
    bytes += read(number).value_or("");
  }
  return bytes;
}

std::optional<std::string> GdbRegisters::read(std::size_t number) const {
  if (number >= registers_.size()) {
    return std::nullopt;
  }
  const Vector value = registers_[number].read();
  return std::string(reinterpret_cast<const char*>(value.data()), registers_[number].bytes);
}

bool GdbRegisters::write(std::size_t number, std::string_view bytes) const {
  if (number >= registers_.size() || !registers_[number].write ||
      bytes.size() != registers_[number].bytes) {
    return false;
  }
  Vector value{};
  std::memcpy(value.data(), bytes.data(), bytes.size());
  registers_[number].write(value);
  return true;
}

}  // namespace edgevp::debug

/// Processor's moves between exception levels.

#include <fmt/core.h>

#include "models/cpu/privileged/processor.h"

namespace edgevp::cpu {
namespace {

constexpr std::uint64_t kVectorTableBytes = 0x800;
constexpr std::uint64_t kIrqVector = 0x80;
constexpr std::uint64_t kFiqVector = 0x100;
constexpr std::uint64_t kOwnStackVectors = 0x200;
constexpr std::uint64_t kLowerLevelVectors = 0x400;
/// This many faults in the vectors themselves, with no return between them, are a loop.
constexpr unsigned kFaultsInALoop = 8;

std::uint64_t syndrome_register(const Exception& exception, bool same_level) {
  constexpr std::uint64_t kInstructionLength = 1 << 25;
  const auto type = static_cast<std::uint64_t>(exception.type) + (exception.fault && same_level);
  return type << 26 | kInstructionLength | exception.syndrome;
}

}  // namespace

std::uint64_t Processor::pstate() const {
  return registers().nzcv() | flag(state.illegal, pstate::kIl) | state.daif |
         state.exception_level << 2 | flag(state.own_stack, 0);
}

Processor::Snapshot Processor::snapshot() const {
  Snapshot taken{.sp = registers().sp(), .pc = registers().pc(), .pstate = pstate()};
  for (unsigned number = 0; number < taken.x.size(); ++number) {
    taken.x[number] = registers().x(number);
  }
  return taken;
}

std::optional<Processor::Snapshot> Processor::crash_site() const {
  return unreturned_ ? unreturned_->site : std::nullopt;
}

void Processor::select_stack(bool own_stack) {
  change_level(state.exception_level, own_stack, registers().pc());
}

void Processor::change_level(unsigned level, bool own_stack, std::uint64_t pc) {
  const bool was_secure = state.is_secure();
  state.stack_pointers[state.stack_index()] = registers().sp();
  state.exception_level = level;
  state.own_stack = own_stack;
  registers().set_sp(state.stack_pointers[state.stack_index()]);
  if (state.is_secure() != was_secure && index() == 0) {
    probe_.world_switch(timeline_.time(), state.is_secure(), registers().pc());
  }
  registers().set_pc(pc);
}

void Processor::enter(unsigned target, std::uint64_t vector_offset, std::uint64_t return_address) {
  State::Bank& bank = state.bank(target);
  bank.elr = return_address;
  bank.spsr = pstate();
  std::uint64_t vector = bank.vbar + vector_offset;
  if (target != state.exception_level) {
    vector += kLowerLevelVectors;
  } else if (state.own_stack) {
    vector += kOwnStackVectors;
  }
  timeline_.take_exception(return_address, vector);
  state.daif = pstate::kDaifMask;
  state.illegal = false;
  change_level(target, true, vector);
  synchronize_context();
}

bool Processor::show_debugger(const Exception& exception, std::uint64_t pc) {
  const bool is_abort = exception.address.has_value();
  if (!is_abort && exception.type != ExceptionClass::unknown &&
      exception.type != ExceptionClass::brk) {
    return true;
  }
  registers().set_pc(pc);
  const std::uint64_t stopped_at = registers().pc();
  debugger->stopped({.reason = is_abort ? Debugger::Reason::abort : Debugger::Reason::undefined,
                     .cause = describe(exception),
                     .core = index()});
  return registers().pc() == stopped_at;
}

void Processor::raise(const Exception& exception, std::uint64_t pc) {
  if (debugger != nullptr && !show_debugger(exception, pc)) {
    return;
  }
  const bool routed = exception.fault && exception.fault->is_external() && bit(state.scr, scr::kEa);
  const unsigned target = exception.to_el3 || routed || state.exception_level == 3 ? 3 : 1;
  State::Bank& bank = state.bank(target);

  const bool in_vectors = pc - state.bank(state.exception_level).vbar < kVectorTableBytes;
  if (!in_vectors || !unreturned_) {
    registers().set_pc(pc);
    unreturned_ = {.exception = exception,
                   .pc = pc,
                   .level = state.exception_level,
                   .site = exception.is_call() ? std::nullopt : std::optional(snapshot())};
  } else if (++unreturned_->faults_in_vectors == kFaultsInALoop) {
    report_exception_loop(*unreturned_, target, exception);
    return;
  }

  bank.esr = syndrome_register(exception, target == state.exception_level);
  bank.far = exception.address.value_or(bank.far);
  registers().set_pc(pc);
  enter(target, 0, exception.is_call() ? pc + kInstructionBytes : pc);
}

void Processor::report_exception_loop(const Unreturned& first, unsigned target,
                                      const Exception& last) {
  const std::uint64_t vectors = state.bank(target).vbar;
  const std::string why = vectors == 0 ? fmt::format("VBAR_EL{} points at no vectors", target)
                                       : fmt::format("its vector faults too ({})", describe(last));
  fail(Status::fault,
       fmt::format("{} at EL{}; {}", first.exception ? describe(*first.exception) : "interrupt",
                   first.level, why),
       first.pc);
}

unsigned Processor::target_of(Interrupt interrupt) const {
  return bit(state.scr, interrupt == Interrupt::irq ? scr::kIrq : scr::kFiq) ? 3 : 1;
}

bool Processor::can_take(Interrupt interrupt) const {
  const unsigned target = target_of(interrupt);
  if ((target == 3) != (state.exception_level == 3)) {
    return target == 3;
  }
  return !bit(state.daif, interrupt == Interrupt::irq ? pstate::kI : pstate::kF);
}

void Processor::take(Interrupt interrupt) {
  unreturned_ = {.pc = registers().pc(), .level = state.exception_level};
  enter(target_of(interrupt), interrupt == Interrupt::irq ? kIrqVector : kFiqVector,
        registers().pc());
}

void Processor::return_from_exception() {
  const State::Bank& bank = state.bank(state.exception_level);
  const auto level = static_cast<unsigned>(field(bank.spsr, 3, 2));
  const bool own_stack = bit(bank.spsr, 0);
  const bool is_aarch32 = bit(bank.spsr, 4);
  const bool legal = !is_aarch32 && !bit(bank.spsr, 1) && level <= state.exception_level &&
                     level != 2 && !(level == 0 && own_stack);

  registers().set_nzcv(bank.spsr & pstate::kNzcvMask);
  state.daif = bank.spsr & pstate::kDaifMask;
  state.illegal = !legal || bit(bank.spsr, pstate::kIl);
  state.exclusive.reset();
  state.event = true;
  unreturned_.reset();
  change_level(legal ? level : state.exception_level, legal ? own_stack : state.own_stack,
               bank.elr);
  synchronize_context();
}

}  // namespace edgevp::cpu

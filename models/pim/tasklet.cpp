#include "models/pim/tasklet.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "models/pim/costs.h"
#include "models/pim/program.h"

namespace edgevp::pim {
namespace {

/// Hosts differ in the NaNs that they make, so there is only one.
template <typename Bits, typename Float>
Bits float_bits(Float value) {
  return std::bit_cast<Bits>(std::isnan(value) ? std::numeric_limits<Float>::quiet_NaN() : value);
}

template <typename Float>
Float float_operation(uint32_t offset_from_add, Float a, Float b) {
  return offset_from_add == 0   ? a + b
         : offset_from_add == 1 ? a - b
         : offset_from_add == 2 ? a * b
                                : a / b;
}

/// RISC-V defines the one quotient that overflows; C++ does not.
template <typename Signed>
auto signed_quotient(Signed a, Signed b) {
  using Unsigned = std::make_unsigned_t<Signed>;
  return b == -1 ? Unsigned{0} - Unsigned(a) : Unsigned(a / b);
}

template <typename Signed>
Signed signed_remainder(Signed a, Signed b) {
  return b == -1 ? 0 : a % b;
}

uint64_t divide_64(uint32_t routine, uint64_t a, uint64_t b) {
  switch (routine) {
    case PIM_ROUTINE_DIV_I64:
      return signed_quotient(int64_t(a), int64_t(b));
    case PIM_ROUTINE_REM_I64:
      return signed_remainder(int64_t(a), int64_t(b));
    case PIM_ROUTINE_DIV_U64:
      return a / b;
    default:
      return a % b;
  }
}

/// Returns false on a division by zero.
bool run_routine(Tasklet& tasklet, const Instruction& instruction) {
  const uint32_t routine = instruction.immediate;
  const uint64_t a = tasklet.pair(reg::kA0);
  const uint64_t b = tasklet.pair(reg::kA2);
  if (routine == PIM_ROUTINE_TASKLET_ID) {
    tasklet.x[instruction.rd] = tasklet.id;
  } else if (routine <= PIM_ROUTINE_DIV_F32) {
    tasklet.x[reg::kA0] = float_bits<uint32_t>(
        float_operation(routine - PIM_ROUTINE_ADD_F32, std::bit_cast<float>(tasklet.x[reg::kA0]),
                        std::bit_cast<float>(tasklet.x[reg::kA1])));
  } else if (routine <= PIM_ROUTINE_DIV_F64) {
    tasklet.set_pair(reg::kA0, float_bits<uint64_t>(float_operation(routine - PIM_ROUTINE_ADD_F64,
                                                                    std::bit_cast<double>(a),
                                                                    std::bit_cast<double>(b))));
  } else if (b == 0) {
    return false;
  } else {
    tasklet.set_pair(reg::kA0, divide_64(routine, a, b));
  }
  return true;
}

/// Returns the slots that it takes.
uint32_t divide_32(Op op, uint32_t a, uint32_t b, uint32_t& result) {
  if (op == Op::divu || op == Op::remu) {
    result = op == Op::divu ? a / b : a % b;
    return costs::divide_unsigned(a, b);
  }
  result = op == Op::div ? signed_quotient(int32_t(a), int32_t(b))
                         : uint32_t(signed_remainder(int32_t(a), int32_t(b)));
  return costs::divide_signed(int32_t(a), int32_t(b));
}

/// One test finds both an address outside WRAM and a misaligned one.
template <typename T>
bool is_wram_access(uint32_t address) {
  return ((address - PIM_WRAM_BASE) & ~uint32_t{PIM_WRAM_BYTES - sizeof(T)}) == 0;
}

template <typename T>
bool load_wram(const uint8_t* wram, uint32_t address, uint32_t& result) {
  if (!is_wram_access<T>(address)) [[unlikely]] {
    return false;
  }
  T value;
  std::memcpy(&value, wram + (address - PIM_WRAM_BASE), sizeof value);
  result = uint32_t(int64_t{value});
  return true;
}

template <typename T>
bool store_wram(uint8_t* wram, uint32_t address, uint32_t value) {
  if (!is_wram_access<T>(address)) [[unlikely]] {
    return false;
  }
  std::memcpy(wram + (address - PIM_WRAM_BASE), &value, sizeof(T));
  return true;
}

}  // namespace

// Each handler ends in a jump of its own to the next, which hosts predict far better than the one
// jump of a switch.
#define EXECUTE(instruction) \
  in = (instruction);        \
  done.slots += in->slots;   \
  ++done.instructions;       \
  goto* kHandlers[size_t(in->op)]
#define NEXT EXECUTE(in + 1)
#define NEXT_UNLESS(failed, why) \
  if (failed) [[unlikely]] {     \
    return stop_at(in, why);     \
  }                              \
  NEXT
#define JUMP(target)                                \
  if (done.slots >= quantum) [[unlikely]] {         \
    return stop_at(&code[(target)], Stop::quantum); \
  }                                                 \
  EXECUTE(&code[(target)])
#define BRANCH(taken) \
  if (taken) {        \
    JUMP(imm());      \
  }                   \
  NEXT

#ifndef __clang__
[[gnu::optimize("no-crossjumping")]]  // GCC would merge those jumps again.
#endif
Tasklet::Stretch
Tasklet::run(std::span<const Instruction> code, Wram& wram, uint32_t quantum) {
  uint8_t* const memory = wram.data();
  const Instruction* in = nullptr;
  uint32_t target = 0;
  Stretch done{};
  const auto a = [&] { return x[in->rs1]; };
  const auto b = [&] { return x[in->rs2]; };
  const auto imm = [&] { return in->immediate; };
  const auto result = [&]() -> uint32_t& { return x[in->rd]; };
  const auto stop_at = [&](const Instruction* where, Stop why) {
    pc = uint32_t(where - code.data());
    stop = why;
    return done;
  };

  // clang-format off
  static const void* const kHandlers[] = {  // In the order of Op.
      &&add, &&sub, &&sll, &&slt, &&sltu, &&bit_xor, &&srl, &&sra, &&bit_or, &&bit_and, &&bits,
      &&addi, &&slli, &&slti, &&sltiu, &&xori, &&srli, &&srai, &&ori, &&andi, &&lui,
      &&mul, &&mulh, &&mulhsu, &&mulhu, &&divide, &&divide, &&divide, &&divide, &&mul_flat, &&mul_halves,
      &&lb, &&lh, &&lw, &&lbu, &&lhu, &&sb, &&sh, &&sw,
      &&beq, &&bne, &&blt, &&bge, &&bltu, &&bgeu, &&jal, &&jalr,
      &&add_to_stack, &&sub_to_stack, &&routine, &&service, &&illegal};
  static_assert(std::size(kHandlers) == size_t(Op::illegal) + 1);

  EXECUTE(&code[pc]);
  add:      result() = a() + b(); NEXT;
  sub:      result() = a() - b(); NEXT;
  sll:      result() = a() << (b() & 31); NEXT;
  slt:      result() = int32_t(a()) < int32_t(b()); NEXT;
  sltu:     result() = a() < b(); NEXT;
  bit_xor:  result() = a() ^ b(); NEXT;
  srl:      result() = a() >> (b() & 31); NEXT;
  sra:      result() = int32_t(a()) >> (b() & 31); NEXT;
  bit_or:   result() = a() | b(); NEXT;
  bit_and:  result() = a() & b(); NEXT;
  bits:     result() = apply(in->bit_operation, a(), b() + imm()); NEXT;
  addi:     result() = a() + imm(); NEXT;
  slli:     result() = a() << imm(); NEXT;
  slti:     result() = int32_t(a()) < int32_t(imm()); NEXT;
  sltiu:    result() = a() < imm(); NEXT;
  xori:     result() = a() ^ imm(); NEXT;
  srli:     result() = a() >> imm(); NEXT;
  srai:     result() = int32_t(a()) >> imm(); NEXT;
  ori:      result() = a() | imm(); NEXT;
  andi:     result() = a() & imm(); NEXT;
  lui:      result() = imm(); NEXT;
  mul:      done.slots += costs::multiply(a(), b()); result() = a() * b(); NEXT;
  mul_flat: result() = a() * b(); NEXT;
  mul_halves: done.slots += costs::multiply_halves(a(), b()); result() = a() * b(); NEXT;
  mulh:     result() = (int64_t{int32_t(a())} * int32_t(b())) >> 32; NEXT;
  mulhsu:   result() = (int64_t{int32_t(a())} * b()) >> 32; NEXT;
  mulhu:    result() = (uint64_t{a()} * b()) >> 32; NEXT;
  divide:   if (b() == 0) { return stop_at(in, Stop::divide_by_zero); }
            done.slots += divide_32(in->op, a(), b(), result()); NEXT;
  lb:       NEXT_UNLESS(!load_wram<int8_t>(memory, a() + imm(), result()), Stop::memory);
  lh:       NEXT_UNLESS(!load_wram<int16_t>(memory, a() + imm(), result()), Stop::memory);
  lw:       NEXT_UNLESS(!load_wram<uint32_t>(memory, a() + imm(), result()), Stop::memory);
  lbu:      NEXT_UNLESS(!load_wram<uint8_t>(memory, a() + imm(), result()), Stop::memory);
  lhu:      NEXT_UNLESS(!load_wram<uint16_t>(memory, a() + imm(), result()), Stop::memory);
  sb:       NEXT_UNLESS(!store_wram<uint8_t>(memory, a() + imm(), b()), Stop::memory);
  sh:       NEXT_UNLESS(!store_wram<uint16_t>(memory, a() + imm(), b()), Stop::memory);
  sw:       NEXT_UNLESS(!store_wram<uint32_t>(memory, a() + imm(), b()), Stop::memory);
  beq:      BRANCH(a() == b());
  bne:      BRANCH(a() != b());
  blt:      BRANCH(int32_t(a()) < int32_t(b()));
  bge:      BRANCH(int32_t(a()) >= int32_t(b()));
  bltu:     BRANCH(a() < b());
  bgeu:     BRANCH(a() >= b());
  jal:      result() = address_of(in + 1 - code.data()); JUMP(imm());
  jalr:     target = index_of(a() + imm());
            if (target >= code.size() || ((a() + imm()) & 2) != 0) { return stop_at(in, Stop::bad_jump); }
            result() = address_of(in + 1 - code.data()); JUMP(target);
  add_to_stack: result() = a() + b() + imm(); NEXT_UNLESS(int32_t(result() - stack_limit) < 0, Stop::stack_overflow);
  sub_to_stack: result() = a() - b(); NEXT_UNLESS(int32_t(result() - stack_limit) < 0, Stop::stack_overflow);
  routine:  NEXT_UNLESS(!run_routine(*this, *in), Stop::divide_by_zero);
  service:  return stop_at(in, Stop::service);
  illegal:  return stop_at(in, Stop::illegal);
  // clang-format on
}

#undef EXECUTE
#undef NEXT
#undef NEXT_UNLESS
#undef JUMP
#undef BRANCH

}  // namespace edgevp::pim

// The DPU's instructions by name, at one slot each. The suffix lists the operands: r is a variable,
// the first of them the result, and i an immediate, written as a string.
//
// There are no forms that jump, use the carry, set a condition, have a 64-bit result or reach
// memory.
#pragma once

#include <bank_instructions.h>

// clang-format off
#define __BUILT_IN(member) \
  ".insn r " __STR(PIM_OPCODE) ", " __STR(PIM_GROUP_BUILT_IN) ", " __STR(PIM_BUILT_IN_##member) ","
#define __RR(code, rc, ra) __asm__(code : "=r"(rc) : "r"((uint32_t)(ra)))
#define __RRR(name, rc, ra, rb) \
  __asm__(name " %0, %1, %2" : "=r"(rc) : "r"((uint32_t)(ra)), "r"((uint32_t)(rb)))
#define __RRI(name, rc, ra, imm) \
  __asm__("li %0, " imm "\n" name " %0, %1, %0" : "=&r"(rc) : "r"((uint32_t)(ra)))
#define __RRRI(name, shift, rc, rb, ra, imm) \
  __asm__(shift " %0, %2, " imm "\n" name " %0, %1, %0" \
          : "=&r"(rc) : "r"((uint32_t)(rb)), "r"((uint32_t)(ra)))
#define __MUL(first, second, ...) __RRR(__BUILT_IN(MUL(PIM_BYTE_##first, PIM_BYTE_##second)), __VA_ARGS__)

// A product of two bytes, each signed or unsigned, and its variable's low byte or the next higher.
#define __builtin_mul_ul_ul_rrr(rc, ra, rb) __MUL(UL, UL, rc, ra, rb)
#define __builtin_mul_ul_uh_rrr(rc, ra, rb) __MUL(UL, UH, rc, ra, rb)
#define __builtin_mul_uh_ul_rrr(rc, ra, rb) __MUL(UH, UL, rc, ra, rb)
#define __builtin_mul_uh_uh_rrr(rc, ra, rb) __MUL(UH, UH, rc, ra, rb)
#define __builtin_mul_sl_ul_rrr(rc, ra, rb) __MUL(SL, UL, rc, ra, rb)
#define __builtin_mul_sl_uh_rrr(rc, ra, rb) __MUL(SL, UH, rc, ra, rb)
#define __builtin_mul_sh_ul_rrr(rc, ra, rb) __MUL(SH, UL, rc, ra, rb)
#define __builtin_mul_sh_uh_rrr(rc, ra, rb) __MUL(SH, UH, rc, ra, rb)
#define __builtin_mul_sl_sl_rrr(rc, ra, rb) __MUL(SL, SL, rc, ra, rb)
#define __builtin_mul_sl_sh_rrr(rc, ra, rb) __MUL(SL, SH, rc, ra, rb)
#define __builtin_mul_sh_sl_rrr(rc, ra, rb) __MUL(SH, SL, rc, ra, rb)
#define __builtin_mul_sh_sh_rrr(rc, ra, rb) __MUL(SH, SH, rc, ra, rb)

// Arithmetic and logic. andn and orn invert their first operand.
#define __builtin_add_rrr(rc, ra, rb) __RRR("add", rc, ra, rb)
#define __builtin_add_rri(rc, ra, imm) __RRI("add", rc, ra, imm)
#define __builtin_sub_rrr(rc, ra, rb) __RRR("sub", rc, ra, rb)
#define __builtin_rsub_rrr(rc, ra, rb) __RRR("sub", rc, rb, ra)
#define __builtin_and_rrr(rc, ra, rb) __RRR("and", rc, ra, rb)
#define __builtin_and_rri(rc, ra, imm) __RRI("and", rc, ra, imm)
#define __builtin_or_rrr(rc, ra, rb) __RRR("or", rc, ra, rb)
#define __builtin_or_rri(rc, ra, imm) __RRI("or", rc, ra, imm)
#define __builtin_xor_rrr(rc, ra, rb) __RRR("xor", rc, ra, rb)
#define __builtin_xor_rri(rc, ra, imm) __RRI("xor", rc, ra, imm)
#define __builtin_nand_rrr(rc, ra, rb) __RRR(__BUILT_IN(NAND), rc, ra, rb)
#define __builtin_nor_rrr(rc, ra, rb) __RRR(__BUILT_IN(NOR), rc, ra, rb)
#define __builtin_nxor_rrr(rc, ra, rb) __RRR("xnor", rc, ra, rb)
#define __builtin_andn_rrr(rc, ra, rb) __RRR("andn", rc, rb, ra)
#define __builtin_orn_rrr(rc, ra, rb) __RRR("orn", rc, rb, ra)
#define __builtin_cmpb4_rrr(rc, ra, rb) __RRR(__BUILT_IN(CMPB4), rc, ra, rb)

// Shifts and rotations.
#define __builtin_lsl_rrr(rc, ra, rb) __RRR("sll", rc, ra, rb)
#define __builtin_lsl_rri(rc, ra, imm) __RRI("sll", rc, ra, imm)
#define __builtin_lsr_rrr(rc, ra, rb) __RRR("srl", rc, ra, rb)
#define __builtin_lsr_rri(rc, ra, imm) __RRI("srl", rc, ra, imm)
#define __builtin_asr_rrr(rc, ra, rb) __RRR("sra", rc, ra, rb)
#define __builtin_asr_rri(rc, ra, imm) __RRI("sra", rc, ra, imm)
#define __builtin_rol_rrr(rc, ra, rb) __RRR("rol", rc, ra, rb)
#define __builtin_rol_rri(rc, ra, imm) __RRI("rol", rc, ra, imm)
#define __builtin_ror_rrr(rc, ra, rb) __RRR("ror", rc, ra, rb)
#define __builtin_ror_rri(rc, ra, imm) __RRI("ror", rc, ra, imm)
#define __builtin_lsl1_rrr(rc, ra, rb) __RRR(__BUILT_IN(LSL1), rc, ra, rb)
#define __builtin_lsl1_rri(rc, ra, imm) __RRI(__BUILT_IN(LSL1), rc, ra, imm)
#define __builtin_lsr1_rrr(rc, ra, rb) __RRR(__BUILT_IN(LSR1), rc, ra, rb)
#define __builtin_lsr1_rri(rc, ra, imm) __RRI(__BUILT_IN(LSR1), rc, ra, imm)
#define __builtin_lslx_rrr(rc, ra, rb) __RRR(__BUILT_IN(LSLX), rc, ra, rb)
#define __builtin_lslx_rri(rc, ra, imm) __RRI(__BUILT_IN(LSLX), rc, ra, imm)
#define __builtin_lsrx_rrr(rc, ra, rb) __RRR(__BUILT_IN(LSRX), rc, ra, rb)
#define __builtin_lsrx_rri(rc, ra, imm) __RRI(__BUILT_IN(LSRX), rc, ra, imm)
#define __builtin_lsl_add_rrri(rc, rb, ra, imm) __RRRI("add", "slli", rc, rb, ra, imm)
#define __builtin_lsl_sub_rrri(rc, rb, ra, imm) __RRRI("sub", "slli", rc, rb, ra, imm)
#define __builtin_lsr_add_rrri(rc, rb, ra, imm) __RRRI("add", "srli", rc, rb, ra, imm)

// Counting bits, and extending a byte or a half.
#define __builtin_clz_rr(rc, ra) __RR("clz %0, %1", rc, ra)
#define __builtin_clo_rr(rc, ra) __RR(__BUILT_IN(CLO) "%0, %1, x0", rc, ra)
#define __builtin_cao_rr(rc, ra) __RR("cpop %0, %1", rc, ra)
#define __builtin_extsb_rr(rc, ra) __RR("sext.b %0, %1", rc, ra)
#define __builtin_extub_rr(rc, ra) __RR("andi %0, %1, 255", rc, ra)
#define __builtin_extsh_rr(rc, ra) __RR("sext.h %0, %1", rc, ra)
#define __builtin_extuh_rr(rc, ra) __RR("zext.h %0, %1", rc, ra)
// clang-format on

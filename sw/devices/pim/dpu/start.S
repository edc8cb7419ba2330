// Where every tasklet starts. This is assembled with each kernel, because NR_TASKLETS,
// STACK_SIZE_DEFAULT and STACK_SIZE_TASKLET_<n> are macros of the kernel's command line.
#include "sw/devices/pim/bank.h"

#ifndef NR_TASKLETS
#define NR_TASKLETS 1
#endif
#if NR_TASKLETS < 1 || NR_TASKLETS > PIM_MAX_TASKLETS
#error NR_TASKLETS must be from 1 to 24
#endif
#ifndef STACK_SIZE_DEFAULT
#define STACK_SIZE_DEFAULT 1024
#endif

#define SERVICE(member, first, second) .insn r PIM_OPCODE, PIM_GROUP_SERVICE, member, x0, first, second

  // Otherwise the linker records the name of a temporary file, and no two builds are alike.
  .file "start.S"
  .section .text._start, "ax"
  .globl _start
  .type _start, @function
_start:
  .insn r PIM_OPCODE, PIM_GROUP_ROUTINE, PIM_ROUTINE_TASKLET_ID, t0, x0, x0
  addi t1, t0, 1
  li t2, (NR_TASKLETS)
  beq t1, t2, 1f
  SERVICE(PIM_SERVICE_BOOT, t1, x0)
1:
  slli t0, t0, 2
  la t1, stack_bounds
  add t0, t0, t1
  lw t1, 0(t0)
  lw sp, 4(t0)
  SERVICE(PIM_SERVICE_SET_STACK, t1, sp)
  call main
  SERVICE(PIM_SERVICE_EXIT, x0, x0)
  .size _start, . - _start

  .section .text.check_stack, "ax"
  .weak check_stack
  .type check_stack, @function
check_stack:
  .insn r PIM_OPCODE, PIM_GROUP_ROUTINE, PIM_ROUTINE_TASKLET_ID, t0, x0, x0
  slli t0, t0, 2
  la t1, stack_bounds
  add t0, t0, t1
  lw t1, 0(t0)
  sub a0, sp, t1
  ret
  .size check_stack, . - check_stack

// A size that no macro gave is still its own name, which the assembler does not know.
.macro stack tasklet, bytes
  .if \tasklet < (NR_TASKLETS)
    .section .bss.__stacks, "aw", @nobits
    .ifc "\bytes", "STACK_SIZE_TASKLET_\tasklet"
      .skip (STACK_SIZE_DEFAULT)
    .else
      .skip \bytes
    .endif
    .balign 16
    .Ltop\tasklet:
    .section .rodata.stack_bounds, "a"
    .word .Ltop\tasklet
  .endif
.endm

  .section .bss.__stacks, "aw", @nobits
  .balign 16
.Lbottom:
  .section .rodata.stack_bounds, "a"
  .balign 4
stack_bounds:
  .word .Lbottom
  stack 0, STACK_SIZE_TASKLET_0
  stack 1, STACK_SIZE_TASKLET_1
  stack 2, STACK_SIZE_TASKLET_2
  stack 3, STACK_SIZE_TASKLET_3
  stack 4, STACK_SIZE_TASKLET_4
  stack 5, STACK_SIZE_TASKLET_5
  stack 6, STACK_SIZE_TASKLET_6
  stack 7, STACK_SIZE_TASKLET_7
  stack 8, STACK_SIZE_TASKLET_8
  stack 9, STACK_SIZE_TASKLET_9
  stack 10, STACK_SIZE_TASKLET_10
  stack 11, STACK_SIZE_TASKLET_11
  stack 12, STACK_SIZE_TASKLET_12
  stack 13, STACK_SIZE_TASKLET_13
  stack 14, STACK_SIZE_TASKLET_14
  stack 15, STACK_SIZE_TASKLET_15
  stack 16, STACK_SIZE_TASKLET_16
  stack 17, STACK_SIZE_TASKLET_17
  stack 18, STACK_SIZE_TASKLET_18
  stack 19, STACK_SIZE_TASKLET_19
  stack 20, STACK_SIZE_TASKLET_20
  stack 21, STACK_SIZE_TASKLET_21
  stack 22, STACK_SIZE_TASKLET_22
  stack 23, STACK_SIZE_TASKLET_23

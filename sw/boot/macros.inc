// Assembler macros shared by the start-up code and the secure monitor.

#include "sw/boot/system_registers.h"

.macro function name
        .global \name
        .type   \name, %function
\name:
.endm

.macro end_function name
        .size   \name, . - \name
.endm

.macro address register, symbol
        adrp    \register, \symbol
        add     \register, \register, :lo12:\symbol
.endm

.macro core_number register
        mrs     \register, mpidr_el1
        and     \register, \register, #0xff
.endm

// From EL3 to `entry` at EL1, with the MMU off and interrupts masked.
.macro enter_normal_world entry
        msr     elr_el3, \entry
        ldr     \entry, =EDGEVP_SCTLR_EL1_RES1
        msr     sctlr_el1, \entry
        mov     \entry, #(EDGEVP_SCR_NS | EDGEVP_SCR_RES1 | EDGEVP_SCR_RW)
        msr     scr_el3, \entry
        mov     \entry, #EDGEVP_SPSR_EL1H_MASKED
        msr     spsr_el3, \entry
        mov     \entry, xzr
        eret
.endm

// Stores (stp) or loads (ldp) x2 to x29 at their places in an array of x0 to x30.
.macro move_x2_to_x29 op, base
        \op     x2, x3, [\base, #16]
        \op     x4, x5, [\base, #32]
        \op     x6, x7, [\base, #48]
        \op     x8, x9, [\base, #64]
        \op     x10, x11, [\base, #80]
        \op     x12, x13, [\base, #96]
        \op     x14, x15, [\base, #112]
        \op     x16, x17, [\base, #128]
        \op     x18, x19, [\base, #144]
        \op     x20, x21, [\base, #160]
        \op     x22, x23, [\base, #176]
        \op     x24, x25, [\base, #192]
        \op     x26, x27, [\base, #208]
        \op     x28, x29, [\base, #224]
.endm

// Stores (st1) or loads (ld1) the 32 vector registers, and advances `pointer` past them.
.macro move_vectors op, pointer
        \op     {v0.2d-v3.2d}, [\pointer], #64
        \op     {v4.2d-v7.2d}, [\pointer], #64
        \op     {v8.2d-v11.2d}, [\pointer], #64
        \op     {v12.2d-v15.2d}, [\pointer], #64
        \op     {v16.2d-v19.2d}, [\pointer], #64
        \op     {v20.2d-v23.2d}, [\pointer], #64
        \op     {v24.2d-v27.2d}, [\pointer], #64
        \op     {v28.2d-v31.2d}, [\pointer], #64
.endm

// The monitor's ways in and out. While a world runs, SP_EL3 points at its Context.

#include "sw/boot/macros.inc"
#include "sw/devices/secure/monitor/context.h"

        .section .text.start, "ax"
function _start
        msr     cptr_el3, xzr
        core_number x1
        cbnz    x1, .Lfurther_core
        address x0, __stack_top
        mov     sp, x0
        address x0, monitor_vectors
        msr     vbar_el3, x0
        isb
        bl      monitor_boot
        b       monitor_resume

// The secure world serves the first core alone. The others go to the normal program for good.
.Lfurther_core:
        address x0, further_stacks
        add     x0, x0, x1, lsl #8
        mov     sp, x0
        address x0, edgevp_el3_vectors
        msr     vbar_el3, x0
        bl      monitor_admit_core
        enter_normal_world x0
end_function _start

        .bss
        .balign 16
further_stacks:
        .space  3 << 8

.macro unexpected count
        .rept \count
        .balign 128
        b       monitor_unexpected
        .endr
.endm

        .text
        .balign 2048
function monitor_vectors
        unexpected 8
        .balign 128                     // synchronous, from a lower level
        stp     x0, x1, [sp]
        move_x2_to_x29 stp, sp
        mrs     x2, elr_el3
        stp     x30, x2, [sp, #CONTEXT_X30]
        mrs     x2, spsr_el3
        str     x2, [sp, #CONTEXT_SPSR]
        mov     x0, sp
        address x1, __stack_top
        mov     sp, x1
        bl      monitor_handle_call
        b       monitor_resume
        unexpected 7
end_function monitor_vectors

// Enters the Context in x0.
function monitor_resume
        mov     sp, x0
        ldp     x2, x3, [sp, #CONTEXT_SPSR]
        msr     spsr_el3, x2
        msr     scr_el3, x3
        ldp     x30, x2, [sp, #CONTEXT_X30]
        msr     elr_el3, x2
        move_x2_to_x29 ldp, sp
        ldp     x0, x1, [sp]
        eret
end_function monitor_resume

function monitor_unexpected
        address x0, __stack_top
        mov     sp, x0
        b       monitor_crash
end_function monitor_unexpected

.macro save_pair first, second
        mrs     x1, \first
        mrs     x2, \second
        stp     x1, x2, [x0], #16
.endm

.macro restore_pair first, second
        ldp     x1, x2, [x0], #16
        msr     \first, x1
        msr     \second, x2
.endm

.macro each_banked_pair move
        \move   sctlr_el1, cpacr_el1
        \move   ttbr0_el1, ttbr1_el1
        \move   tcr_el1, mair_el1
        \move   vbar_el1, contextidr_el1
        \move   sp_el0, sp_el1
        \move   elr_el1, spsr_el1
        \move   esr_el1, far_el1
        \move   par_el1, csselr_el1
        \move   tpidr_el0, tpidrro_el0
        \move   tpidr_el1, cntkctl_el1
        \move   mdscr_el1, amair_el1
        \move   fpcr, fpsr
.endm

function monitor_save_bank
        each_banked_pair save_pair
        move_vectors st1, x0
        ret
end_function monitor_save_bank

function monitor_restore_bank
        each_banked_pair restore_pair
        move_vectors ld1, x0
        ret
end_function monitor_restore_bank

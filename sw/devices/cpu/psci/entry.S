// The PSCI firmware's ways in and out. Each core has 4 KiB of the stack.

#include "sw/boot/macros.inc"

.macro empty_stack scratch, other
        address \scratch, __stack_top
        core_number \other
        sub     \scratch, \scratch, \other, lsl #12
        mov     sp, \scratch
.endm

        .section .text.start, "ax"
function _start
        empty_stack x0, x1
        msr     cptr_el3, xzr
        address x0, psci_vectors
        msr     vbar_el3, x0
        isb
        b       psci_reset
end_function _start

// void psci_enter(uint64_t argument, uint64_t entry)
function psci_enter
        empty_stack x2, x3
        mov     x2, xzr
        mov     x3, xzr
        enter_normal_world x1
end_function psci_enter

.macro unexpected count
        .rept \count
        .balign 128
        b       edgevp_el3_crash
        .endr
.endm

        .text
        .balign 2048
function psci_vectors
        unexpected 8
        .balign 128                     // synchronous, from a lower level: only SMC is routed here
        b       psci_call_entry
        unexpected 7

psci_call_entry:
        sub     sp, sp, #256
        stp     x30, x1, [sp]
        move_x2_to_x29 stp, sp
        bl      psci_call
        move_x2_to_x29 ldp, sp
        ldp     x30, x1, [sp]
        add     sp, sp, #256
        eret
end_function psci_vectors

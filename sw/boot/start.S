// Reset. From EL3 the program is taken down to non-secure EL1; from EL1 it stays where it is.
// Every core but the first sleeps here until it is given a stack (sw/drivers/cores.cpp).

#include "sw/boot/macros.inc"

        .section .text.start, "ax"
function _start
        address x0, __stack_top
        core_number x19
        cbz     x19, 2f
        ldr     x1, =edgevp_core_stacks
        sevl
1:      wfe
        cbz     x1, 1b
        ldr     x0, [x1, x19, lsl #3]
        cbz     x0, 1b
2:      mov     sp, x0
        mrs     x0, CurrentEL
        cmp     x0, #(3 << 2)
        b.ne    .Lel1

        msr     cptr_el3, xzr
        address x0, edgevp_el3_vectors
        msr     vbar_el3, x0
        isb
        cbz     x19, 3f
        bl      edgevp_hand_private_interrupts_to_normal_world
        b       4f
3:      bl      edgevp_hand_interrupts_to_normal_world
        bl      edgevp_at_el3
4:      address x0, edgevp_crash_stack_top
        mov     sp, x0

        adr     x0, _start
        enter_normal_world x0

.Lel1:  mov     x0, #EDGEVP_CPACR_FP_ENABLED
        msr     cpacr_el1, x0
        address x0, edgevp_el1_vectors
        msr     vbar_el1, x0
        address x0, __thread_pointer
        msr     tpidr_el0, x0
        isb
        mov     x29, xzr
        cbnz    x19, 5f
        bl      edgevp_start
5:      bl      edgevp_serve_core
end_function _start

// Only a program that starts cores links these.
        .weak   edgevp_serve_core
        .weak   edgevp_core_stacks

// A program may define its own.
        .weak   edgevp_at_el3
edgevp_at_el3:
        ret

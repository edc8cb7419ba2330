// The exception vectors. EL1's build an ExceptionFrame (exceptions.h) and call C++.

#include "sw/boot/macros.inc"

        .set    FRAME_X30, 240          // then elr
        .set    FRAME_SPSR, 256         // then esr
        .set    FRAME_FAR, 272          // then fpsr
        .set    FRAME_VECTORS, 288
        .set    FRAME_SIZE, FRAME_VECTORS + 32 * 16

// After a stack overflow there is no room for a frame, so the report gets a stack of its own.
.macro el1_vector kind
        .balign 128
        msr     tpidr_el1, x0
        address x0, __stack_bottom + FRAME_SIZE
        cmp     sp, x0
        b.hs    1f
        address x0, edgevp_crash_stack_top
        mov     sp, x0
1:      mrs     x0, tpidr_el1
        sub     sp, sp, #FRAME_SIZE
        stp     x0, x1, [sp]
        mov     x1, #\kind
        b       el1_exception
.endm

        .section .text.el1_vectors, "ax"
        .balign 2048
function edgevp_el1_vectors
        .rept 4
        el1_vector 0
        el1_vector 1
        el1_vector 2
        el1_vector 3
        .endr

el1_exception:
        move_x2_to_x29 stp, sp
        mrs     x2, elr_el1
        stp     x30, x2, [sp, #FRAME_X30]
        mrs     x2, spsr_el1
        mrs     x3, esr_el1
        stp     x2, x3, [sp, #FRAME_SPSR]
        mrs     x2, far_el1
        mrs     x3, fpsr
        stp     x2, x3, [sp, #FRAME_FAR]
        add     x2, sp, #FRAME_VECTORS
        move_vectors st1, x2

        mov     x0, sp
        bl      edgevp_handle_exception

        add     x2, sp, #FRAME_VECTORS
        move_vectors ld1, x2
        ldr     x3, [sp, #FRAME_FAR + 8]
        msr     fpsr, x3
        ldr     x2, [sp, #FRAME_SPSR]
        msr     spsr_el1, x2
        ldp     x30, x2, [sp, #FRAME_X30]
        msr     elr_el1, x2
        move_x2_to_x29 ldp, sp
        ldp     x0, x1, [sp]
        add     sp, sp, #FRAME_SIZE
        eret
end_function edgevp_el1_vectors

// Without a secure monitor only SMC reaches EL3 from below, and every function is unknown: the
// calling convention's answer to that is -1. EL3's own exceptions are crashes in edgevp_at_el3.
        .section .text.el3_vectors, "ax"
        .balign 2048
function edgevp_el3_vectors
        .rept 8
        .balign 128
        b       edgevp_el3_crash
        .endr
        .rept 8
        .balign 128
        mov     x0, #-1
        eret
        .endr

function edgevp_el3_crash
        mrs     x9, elr_el3
        address x10, edgevp_probe_read
        cmp     x9, x10
        b.ne    1f
        address x9, edgevp_probe_failed
        msr     elr_el3, x9
        eret
1:      address x0, edgevp_crash_stack_top
        mov     sp, x0
        mov     x0, x9
        mrs     x1, esr_el3
        mrs     x2, far_el3
        b       edgevp_crash
end_function edgevp_el3_vectors

// bool edgevp_probe_read(uintptr_t address, uint32_t* value). If the load aborts,
// edgevp_handle_exception resumes at edgevp_probe_failed.
        .section .text.probe, "ax"
function edgevp_probe_read
        ldr     w2, [x0]
        str     w2, [x1]
        mov     w0, #1
        ret
end_function edgevp_probe_read

function edgevp_probe_failed
        mov     w0, #0
        ret
end_function edgevp_probe_failed

        .section .bss.crash_stack, "aw", %nobits
        .balign 16
        .space  8192
        .global edgevp_crash_stack_top
edgevp_crash_stack_top:

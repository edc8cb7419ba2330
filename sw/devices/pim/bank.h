// What a PIM bank looks like to the kernel that runs on it: its address space, and the instructions
// that it has beyond RV32IM and Zbb. Macros, because C, assembly and the linker script read this
// too.
#pragma once

#define PIM_KERNEL_FORMAT 1  // Every kernel holds this number in the symbol __kernel_format.
#define PIM_MAX_TASKLETS 24

// An MRAM pointer is an offset into MRAM, so MRAM starts at address 0.
#define PIM_MRAM_BYTES 0x04000000
#define PIM_WRAM_BASE 0x10000000
#define PIM_WRAM_BYTES 0x10000
// A DPU holds 4096 instructions; the same program can need several RV32 instructions for each.
#define PIM_IRAM_BASE 0x80000000
#define PIM_IRAM_BYTES 0x10000
// A lock is named by the low byte of an address.
#define PIM_LOCK_BASE 0xF0000000
#define PIM_LOCKS 256

#define PIM_DMA_ALIGNMENT 8
#define PIM_DMA_MAX_BYTES 2048

// The extra instructions are R-type in the custom-0 opcode: funct3 is the group, funct7 the member.
#define PIM_OPCODE 0x0B
#define PIM_GROUP_SERVICE 0
#define PIM_GROUP_ROUTINE 1
#define PIM_GROUP_BUILT_IN 2

// Services act on what tasklets share, at the cycle in which they issue.
#define PIM_SERVICE_BOOT 0           // Starts tasklet rs1 at the entry point.
#define PIM_SERVICE_SET_STACK 1      // The stack pointer may go from rs2 down to rs1.
#define PIM_SERVICE_EXIT 2           // Ends this tasklet.
#define PIM_SERVICE_FAULT 3          // Stops the bank with fault rs1; rs2 and rd hold its details.
#define PIM_SERVICE_DMA_READ 4       // Copies rd bytes from MRAM rs2 to WRAM rs1.
#define PIM_SERVICE_DMA_WRITE 5      // Copies rd bytes from WRAM rs1 to MRAM rs2.
#define PIM_SERVICE_ACQUIRE 6        // Spins until it has lock rs1.
#define PIM_SERVICE_TRY_ACQUIRE 7    // rd = whether it got lock rs1.
#define PIM_SERVICE_RELEASE 8        // Frees lock rs1.
#define PIM_SERVICE_SLEEP 9          // Frees lock rs1 and sleeps until woken.
#define PIM_SERVICE_WAKE 10          // Wakes tasklet rs1.
#define PIM_SERVICE_COUNTER_READ 11  // a1:a0 = the performance counter.
#define PIM_SERVICE_COUNTER_SET 12   // The same; then counts in mode a0, from zero if a1.
#define PIM_SERVICE_PRINT 13         // Logs format rs1 with va_list rs2; rd marks 64-bit arguments.

// Routines stand for the DPU's software arithmetic. Operands and results are where a call has them.
#define PIM_ROUTINE_TASKLET_ID 0  // rd = this tasklet's number.
#define PIM_ROUTINE_ADD_F32 1
#define PIM_ROUTINE_SUB_F32 2
#define PIM_ROUTINE_MUL_F32 3
#define PIM_ROUTINE_DIV_F32 4
#define PIM_ROUTINE_ADD_F64 5
#define PIM_ROUTINE_SUB_F64 6
#define PIM_ROUTINE_MUL_F64 7
#define PIM_ROUTINE_DIV_F64 8
#define PIM_ROUTINE_DIV_I64 9
#define PIM_ROUTINE_REM_I64 10
#define PIM_ROUTINE_DIV_U64 11
#define PIM_ROUTINE_REM_U64 12

// Built-ins are the DPU's instructions that RISC-V lacks: rd = f(rs1, rs2).
#define PIM_BYTE_UL 0  // The low byte, unsigned.
#define PIM_BYTE_UH 1  // The second byte, unsigned.
#define PIM_BYTE_SL 2  // The same two, signed.
#define PIM_BYTE_SH 3
#define PIM_BUILT_IN_MUL(first, second) (4 * (first) + (second))  // A byte of each operand.
#define PIM_BUILT_IN_NAND 16
#define PIM_BUILT_IN_NOR 17
#define PIM_BUILT_IN_LSL1 18  // Shifts ones in.
#define PIM_BUILT_IN_LSR1 19
#define PIM_BUILT_IN_LSLX 20  // The bits that the shift would lose.
#define PIM_BUILT_IN_LSRX 21
#define PIM_BUILT_IN_CLO 22    // Counts leading ones.
#define PIM_BUILT_IN_CMPB4 23  // 1 in each byte in which the operands are equal.

#define PIM_COUNT_SAME 0
#define PIM_COUNT_CYCLES 1
#define PIM_COUNT_INSTRUCTIONS 2
#define PIM_COUNT_NOTHING 3

// Faults that a kernel raises itself, numbered as on a DPU.
#define PIM_FAULT_HEAP_FULL 1  // Details: bytes asked for, bytes left.
#define PIM_FAULT_ASSERT 3     // Details: the message's address, the line.
#define PIM_FAULT_HALT 4

// Functions that are one instruction of the bank: the arithmetic that a DPU does in software, which
// the compiler calls by these names, and the performance counter.
#include "sw/devices/pim/bank.h"

.macro function name, group, member
  .section .text.\name, "ax"
  .weak \name
  .type \name, @function
\name:
  .insn r PIM_OPCODE, \group, \member, x0, x0, x0
  ret
  .size \name, . - \name
.endm

function __addsf3, PIM_GROUP_ROUTINE, PIM_ROUTINE_ADD_F32
function __subsf3, PIM_GROUP_ROUTINE, PIM_ROUTINE_SUB_F32
function __mulsf3, PIM_GROUP_ROUTINE, PIM_ROUTINE_MUL_F32
function __divsf3, PIM_GROUP_ROUTINE, PIM_ROUTINE_DIV_F32
function __adddf3, PIM_GROUP_ROUTINE, PIM_ROUTINE_ADD_F64
function __subdf3, PIM_GROUP_ROUTINE, PIM_ROUTINE_SUB_F64
function __muldf3, PIM_GROUP_ROUTINE, PIM_ROUTINE_MUL_F64
function __divdf3, PIM_GROUP_ROUTINE, PIM_ROUTINE_DIV_F64
function __divdi3, PIM_GROUP_ROUTINE, PIM_ROUTINE_DIV_I64
function __moddi3, PIM_GROUP_ROUTINE, PIM_ROUTINE_REM_I64
function __udivdi3, PIM_GROUP_ROUTINE, PIM_ROUTINE_DIV_U64
function __umoddi3, PIM_GROUP_ROUTINE, PIM_ROUTINE_REM_U64
function perfcounter_get, PIM_GROUP_SERVICE, PIM_SERVICE_COUNTER_READ
function perfcounter_config, PIM_GROUP_SERVICE, PIM_SERVICE_COUNTER_SET

// The controller fills this in when it loads a kernel. Hosts read it too.
  .section .data.CLOCKS_PER_SEC, "aw"
  .balign 4
  .weak CLOCKS_PER_SEC
  .type CLOCKS_PER_SEC, @object
CLOCKS_PER_SEC:
  .word 0
  .size CLOCKS_PER_SEC, 4

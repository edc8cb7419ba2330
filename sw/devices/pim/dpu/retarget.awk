# Turns a kernel's optimised LLVM IR for renderscript32 into IR for RV32.

/^target datalayout/ { $0 = "target datalayout = \"e-m:e-p:32:32-i64:64-n32-S128\"" }
/^target triple/ { $0 = "target triple = \"riscv32-unknown-unknown-elf\"" }
/^attributes/ { gsub(/ "target-(cpu|features)"="[^"]*"/, "") }
!/^[@!]/ { sub(/ arm_aapcs(_vfp)?cc /, " ") }

# Kernels use plain arrays and structures for DMA, which works on a DPU where its linker happens to
# put them at a multiple of 8. Here all of them are at one. Strings and locks stay as they are.
/^@[^=]*= [a-z_ ]*(global|constant) [[{<%]/ && !/^@\.str|= extern|, section "/ {
  sub(/, align [124]$/, ", align 8")
  sub(/, align [124], !/, ", align 8, !")
}

# A DPU masks and compares both halves of a 64-bit value, even where a constant makes one needless.
# Assembly keeps the RISC-V back end from leaving that half out.
/^  %[^ ]+ = and i64 [^ ]+, -?[0-9]+(, !.*)?$/ {
  by_halves("and", $5, $6)
  emit(".low64 = zext i32 @.low to i64")
  emit(".high64 = zext i32 @.high to i64")
  emit(".top = shl i64 @.high64, 32")
  $0 = "  " $1 " = or i64 " name ".top, " name ".low64"
}
/^  %[^ ]+ = icmp (eq|ne) i64 [^ ]+, -?[0-9]+(, !.*)?$/ {
  by_halves("xor", $6, $7)
  emit(".any = or i32 @.low, @.high")
  $0 = "  " $1 " = icmp " $4 " i32 " name ".any, 0"
}

{ print }

# Prints an instruction that defines a value of the present `name`, for which @ stands.
function emit(text) {
  gsub(/@/, name, text)
  print "  " name text
}

# Defines .low and .high of a new name, as `operation` on the halves of a and b.
function by_halves(operation, a, b,    call) {
  name = "%wide" NR
  halve(".a", a)
  halve(".b", b)
  call = " = call i32 asm sideeffect \"" operation " $0, ${1:z}, ${2:z}\", \"=r,rJ,rJ\""
  emit(".low" call "(i32 @.a.low, i32 @.b.low)")
  emit(".high" call "(i32 @.a.high, i32 @.b.high)")
}

function halve(part, value) {
  sub(/,$/, "", value)
  emit(part ".low = trunc i64 " value " to i32")
  emit(part ".top = lshr i64 " value ", 32")
  emit(part ".high = trunc i64 @" part ".top to i32")
}

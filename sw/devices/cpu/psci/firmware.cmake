firmware_program(psci FOLDERS devices/cpu/psci)
target_link_options(psci BEFORE PRIVATE
  -Wl,--defsym=__image_base=0x0e000000,--defsym=__stack_size=16K)
# The vector registers belong to the operating system, and the MMU stays off.
target_compile_options(psci PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-mgeneral-regs-only -mstrict-align>)

# The two images of the secure world share the first MiB of secure RAM (sw/devices/secure/abi/secure_world.h).

# The application takes from the `nn` archive only the layers that it calls.
firmware_program(secure FOLDERS devices/secure/application LINK nn)
target_link_options(secure BEFORE PRIVATE
  -Wl,--defsym=__image_base=0x0e000000,--defsym=__stack_size=128K)

firmware_program(monitor FOLDERS devices/secure/monitor)
target_link_options(monitor BEFORE PRIVATE
  -Wl,--defsym=__image_base=0x0e0c0000,--defsym=__stack_size=8K)
# The vector registers belong to whichever world was running.
target_compile_options(monitor PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-mgeneral-regs-only>)

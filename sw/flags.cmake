# The one definition of how firmware is compiled and linked. The SDK carries a copy of each list,
# one flag a line, which is what `edgevp cc` reads.

set(PICOLIBC /usr/lib/picolibc/aarch64-linux-gnu CACHE PATH "Where picolibc is installed")
if(NOT EXISTS ${PICOLIBC}/include/picolibc.h)
  message(FATAL_ERROR "No picolibc in ${PICOLIBC}: install picolibc-aarch64-linux-gnu")
endif()

# The cross compiler targets Linux, so glibc's headers must give way to picolibc's. GCC's own
# headers and libstdc++'s stay.
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=include
                OUTPUT_VARIABLE gcc_include OUTPUT_STRIP_TRAILING_WHITESPACE)
set(libstdcxx_includes ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
list(FILTER libstdcxx_includes INCLUDE REGEX "/c\\+\\+/")
list(TRANSFORM libstdcxx_includes PREPEND -isystem)

# Contraction would make results depend on what the compiler chose to inline.
set(common_flags
  -mcpu=cortex-a53 -O2 -g -ffp-contract=off -fno-math-errno -fno-pie -fno-stack-protector
  -ffunction-sections -fdata-sections -fno-asynchronous-unwind-tables -fno-unwind-tables
  -ftls-model=local-exec -mno-outline-atomics -nostdinc
  -U__linux__ -U__linux -Ulinux -U__gnu_linux__ -U__unix__ -U__unix -Uunix
  -D__EDGEVP__ -DCLOCKS_PER_SEC=1000000 -D_POSIX_TIMERS=200809L -D_POSIX_MONOTONIC_CLOCK=200809L)
set(libc_includes -isystem${PICOLIBC}/include -isystem${gcc_include})

set(FIRMWARE_C_FLAGS ${common_flags} ${libc_includes})
set(FIRMWARE_CXX_FLAGS ${common_flags} -std=gnu++20 -fno-exceptions -fno-rtti
  -fno-threadsafe-statics ${libstdcxx_includes} ${libc_includes})
set(FIRMWARE_LINK_FLAGS -nostdlib -static -no-pie -L${PICOLIBC}/lib/release
  -Wl,--gc-sections,--build-id=none,--no-warn-rwx-segments,-z,max-page-size=4096)
set(FIRMWARE_SYSTEM_LIBRARIES -lc -lstdc++ -lgcc)

function(write_sdk_flags name)
  list(JOIN ARGN "\n" lines)
  file(CONFIGURE OUTPUT ${SDK_DIR}/flags/${name} CONTENT "${lines}\n")
endfunction()

write_sdk_flags(c ${FIRMWARE_C_FLAGS})
write_sdk_flags(c++ ${FIRMWARE_CXX_FLAGS})
write_sdk_flags(link ${FIRMWARE_LINK_FLAGS})
write_sdk_flags(libraries ${FIRMWARE_SYSTEM_LIBRARIES})

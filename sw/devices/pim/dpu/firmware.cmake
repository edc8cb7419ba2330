# The SDK for kernels that run on PIM banks, as sdk/dpu. To call dpu_kernel() from another
# firmware.cmake, first `include(devices/pim/dpu/firmware.cmake)`.
include_guard(GLOBAL)

find_program(DPU_CLANG clang-14 REQUIRED)
find_program(DPU_AR riscv64-unknown-elf-ar REQUIRED)

set(DPU_SDK ${SDK_DIR}/dpu)
set(DPU_WARNINGS -Wall -Wextra -Wshadow $<$<BOOL:${EDGEVP_WERROR}>:-Werror>)
sdk_files(dpu devices/pim/dpu/dpu-clang)
sdk_files(dpu/lib devices/pim/dpu/start.S devices/pim/dpu/retarget.awk)
sdk_files(dpu/include devices/pim/dpu/include/*.h)
sdk_files(dpu/include/sw/devices/pim devices/pim/bank.h)
edgevp_compat_headers(${DPU_SDK}/include sw/abi/pim_bank.h)
file(GLOB DPU_SDK_SOURCES CONFIGURE_DEPENDS devices/pim/dpu/dpu-clang devices/pim/dpu/retarget.awk
     devices/pim/dpu/start.S devices/pim/dpu/include/*.h devices/pim/bank.h)
file(GLOB dpu_runtime_sources CONFIGURE_DEPENDS devices/pim/dpu/runtime/*)

set(dpu_objects ${dpu_runtime_sources})
list(TRANSFORM dpu_objects REPLACE ".*/([^/]+)\\.[cS]$" "\\1.o")
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/dpu)
add_custom_command(OUTPUT ${DPU_SDK}/lib/libdpu_runtime.a
  COMMAND ${DPU_SDK}/dpu-clang -c -fno-builtin ${DPU_WARNINGS} ${dpu_runtime_sources}
  COMMAND ${CMAKE_COMMAND} -E rm -f ${DPU_SDK}/lib/libdpu_runtime.a
  COMMAND ${DPU_AR} rcs ${DPU_SDK}/lib/libdpu_runtime.a ${dpu_objects}
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/dpu
  DEPENDS ${dpu_runtime_sources} ${DPU_SDK_SOURCES} COMMAND_EXPAND_LISTS VERBATIM)
add_custom_command(OUTPUT ${DPU_SDK}/lib/kernel.ld
  COMMAND ${DPU_CLANG} -E -P -x c -I${ROOT_DIR} ${CMAKE_CURRENT_LIST_DIR}/kernel.ld.in
          -o ${DPU_SDK}/lib/kernel.ld
  DEPENDS devices/pim/dpu/kernel.ld.in devices/pim/bank.h VERBATIM)
add_custom_target(dpu_sdk ALL DEPENDS ${DPU_SDK}/lib/libdpu_runtime.a ${DPU_SDK}/lib/kernel.ld)

# dpu_kernel(NAME SOURCES file... [HEADERS file...] [OPTIONS flag...] [EMBED_IN target...])
#
# Builds firmware/NAME.dpu.elf from files that are relative to sw/. A target that embeds it gets at
# its bytes with EDGEVP_EMBEDDED_KERNEL(NAME), from sw/devices/pim/driver.h.
function(dpu_kernel name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;HEADERS;OPTIONS;EMBED_IN")
  set(kernel ${FIRMWARE_DIR}/${name}.dpu.elf)
  add_custom_command(OUTPUT ${kernel}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${FIRMWARE_DIR}
    COMMAND ${DPU_SDK}/dpu-clang -I${ROOT_DIR} ${DPU_WARNINGS} ${arg_OPTIONS} ${arg_SOURCES}
            -o ${kernel}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    DEPENDS ${arg_SOURCES} ${arg_HEADERS} dpu_sdk ${DPU_SDK}/lib/libdpu_runtime.a
            ${DPU_SDK}/lib/kernel.ld
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${name}_kernel ALL DEPENDS ${kernel})

  set(embedding ${PROJECT_BINARY_DIR}/dpu/${name}.S)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.S.in ${embedding} @ONLY)
  set_source_files_properties(${embedding} PROPERTIES OBJECT_DEPENDS ${kernel})
  foreach(target IN LISTS arg_EMBED_IN)
    target_sources(${target} PRIVATE ${embedding})
    add_dependencies(${target} ${name}_kernel)
  endforeach()
endfunction()

# The firmware and its SDK. cmake/Firmware.cmake configures this project with the cross compiler.
#
# A folder of apps/ is a program. Any other target comes from a firmware.cmake in its device's
# folder, written with the functions below.

cmake_minimum_required(VERSION 3.25)
project(edgevp_firmware LANGUAGES C CXX ASM)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH ROOT_DIR)
set(SDK_DIR ${EDGEVP_SHARE_DIR}/sdk)
set(FIRMWARE_DIR ${EDGEVP_SHARE_DIR}/firmware)
set(LINKER_SCRIPT ${PROJECT_SOURCE_DIR}/boot/firmware.ld)
include(flags.cmake)
include(${ROOT_DIR}/cmake/ReleasedHeaders.cmake)
include(${ROOT_DIR}/platform/soc/devices.cmake)

# What every AArch64 target is compiled with.
add_library(settings INTERFACE)
target_include_directories(settings INTERFACE ${ROOT_DIR} include include/compat)
target_compile_options(settings INTERFACE
  "$<$<COMPILE_LANGUAGE:C,ASM>:${FIRMWARE_C_FLAGS}>"
  "$<$<COMPILE_LANGUAGE:CXX>:${FIRMWARE_CXX_FLAGS}>"
  -ffile-prefix-map=${ROOT_DIR}/=
  -Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${EDGEVP_WERROR}>:-Werror>)

# The .cpp, .c and .S files in and below the folders, which are relative to sw/.
function(firmware_sources result)
  set(patterns)
  foreach(folder IN LISTS ARGN)
    list(APPEND patterns ${folder}/*.cpp ${folder}/*.c ${folder}/*.S)
  endforeach()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# firmware_library(NAME [SDK] [FOLDERS folder...] [SOURCES file...] [LINK target...])
#
# `edgevp cc` links every SDK library into users' programs.
function(firmware_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SDK" "" "FOLDERS;SOURCES;LINK")
  if(arg_FOLDERS)
    firmware_sources(found ${arg_FOLDERS})
  endif()
  add_library(${name} STATIC ${found} ${arg_SOURCES})
  target_link_libraries(${name} PUBLIC settings ${arg_LINK})
  if(arg_SDK)
    set_target_properties(${name} PROPERTIES
      OUTPUT_NAME edgevp_${name} ARCHIVE_OUTPUT_DIRECTORY ${SDK_DIR}/lib)
  endif()
endfunction()

# firmware_program(NAME [FOLDERS folder...] [SOURCES file...] [LINK target...]): firmware/NAME.elf
function(firmware_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;SOURCES;LINK")
  if(arg_FOLDERS)
    firmware_sources(found ${arg_FOLDERS})
  endif()
  add_executable(${name} ${found} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LINK} drivers)
  target_link_options(${name} PRIVATE ${FIRMWARE_LINK_FLAGS} -T${LINKER_SCRIPT})
  set_target_properties(${name} PROPERTIES
    SUFFIX .elf RUNTIME_OUTPUT_DIRECTORY ${FIRMWARE_DIR} LINK_DEPENDS ${LINKER_SCRIPT}
    LINKER_LANGUAGE CXX)
endfunction()

# sdk_files(DESTINATION pattern...): copies files into a folder of the SDK.
function(sdk_files destination)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  foreach(file IN LISTS files)
    cmake_path(GET file FILENAME name)
    configure_file(${file} ${SDK_DIR}/${destination}/${name} COPYONLY)
  endforeach()
endfunction()

# sdk_headers(path...): gives the SDK these headers, or folders of headers, of sw/, under the same paths.
function(sdk_headers)
  foreach(folder IN LISTS ARGN)
    file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${ROOT_DIR} ${folder} ${folder}/*.h)
    list(FILTER headers INCLUDE REGEX "\\.h$")
    edgevp_drop_replaced_headers(headers)
    foreach(header IN LISTS headers)
      configure_file(${ROOT_DIR}/${header} ${SDK_DIR}/include/${header} COPYONLY)
    endforeach()
  endforeach()
endfunction()

# The C library and boot/ call each other, so all libraries form one group.
list(JOIN FIRMWARE_SYSTEM_LIBRARIES " " system_libraries)
set(CMAKE_CXX_LINK_EXECUTABLE "<CMAKE_CXX_COMPILER> <LINK_FLAGS> <OBJECTS> -o <TARGET> \
-Wl,--start-group <LINK_LIBRARIES> ${system_libraries} -Wl,--end-group")

firmware_library(boot SDK FOLDERS boot)
firmware_library(drivers SDK FOLDERS drivers LINK boot)
firmware_library(nn FOLDERS nn plan LINK drivers)
sdk_files(lib ${LINKER_SCRIPT})
sdk_files(include include/*.h)
sdk_files(include/compat include/compat/*.h include/compat/*stream)
sdk_files(include/compat/bits include/compat/bits/*.h)
sdk_headers(abi boot drivers plan)
edgevp_compat_headers(${SDK_DIR}/include sw/)
firmware_sources(wrappers ../compat/sw)
if(wrappers)
  firmware_library(compat SDK SOURCES ${wrappers} LINK drivers)
  target_include_directories(compat BEFORE PRIVATE ${SDK_DIR}/include)
endif()

# Nothing refers to a back end by name: it registers itself. A user's own joins the same archives.
firmware_library(train_main FOLDERS apps/train LINK nn)
set_target_properties(nn train_main PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${SDK_DIR}/lib/training)
file(CONFIGURE OUTPUT train.cpp CONTENT "")
firmware_program(train SOURCES ${CMAKE_CURRENT_BINARY_DIR}/train.cpp
                 LINK -Wl,--whole-archive train_main nn -Wl,--no-whole-archive)
sdk_headers(nn nn/layers/batch_norm.h nn/layers/connected.h nn/layers/layer.h nn/layers/parameters.h
            nn/layers/weighted.h nn/kernels/copy.h nn/runtime/host.h nn/runtime/registry.h)

foreach(device IN LISTS EDGEVP_DEVICES)
  set(home devices/${device})
  file(GLOB driver CONFIGURE_DEPENDS ${home}/driver.cpp ${home}/driver/*.cpp)
  file(GLOB backend CONFIGURE_DEPENDS ${home}/backend.cpp ${home}/backend/*.cpp ${home}/abi/*.cpp)
  target_sources(drivers PRIVATE ${driver})
  target_sources(nn PRIVATE ${backend})
  sdk_headers(${home} ${home}/abi ${home}/driver)

  file(GLOB_RECURSE extensions CONFIGURE_DEPENDS ${home}/firmware.cmake)
  foreach(extension IN LISTS extensions)
    include(${extension})
  endforeach()
endforeach()

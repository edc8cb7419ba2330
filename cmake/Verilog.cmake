# Compiles Verilog for the adapters of models/rtl. Sets verilator_FOUND.

include_guard()
find_package(verilator 5 QUIET HINTS $ENV{VERILATOR_ROOT})
include(${CMAKE_CURRENT_LIST_DIR}/verilog/HlsCores.cmake)

# Verilator's own verilate() compiles its run-time library again for every target, and each
# generated file alone. Here the library is built once and a target's designs are one unit.
function(_edgevp_add_verilator_runtime)
  if(TARGET edgevp::verilator_runtime)
    return()
  endif()
  set(include ${VERILATOR_ROOT}/include)
  set(target edgevp_verilator_runtime)
  add_library(${target} STATIC
    ${include}/verilated.cpp ${include}/verilated_threads.cpp ${include}/verilated_fst_c.cpp)
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME verilator_runtime EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD ON)
  target_compile_options(${target} PRIVATE -O1 -w -include models/rtl/verilator_hooks.h)
  target_include_directories(${target} SYSTEM PUBLIC ${include} ${include}/vltstd)
  target_compile_definitions(${target} PUBLIC VL_TIME_CONTEXT)
  target_include_directories(${target} PRIVATE
    $<TARGET_PROPERTY:edgevp::rtl,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(${target} PRIVATE $<LINK_ONLY:edgevp::rtl> Threads::Threads ZLIB::ZLIB)
  set_property(GLOBAL APPEND PROPERTY EDGEVP_LIBRARIES ${target})
  add_library(edgevp::verilator_runtime ALIAS ${target})
endfunction()

# edgevp_verilate(TARGET TOP module SOURCES file... [CLASS name] [ARGS verilator-argument...])
#
# Adds a design to TARGET, whose sources can then include "<CLASS>_design.h" and use
# edgevp::rtl::VerilatedDesign<CLASS>. CLASS is V<module> by default. A source may be a script
# NAME_ip.tcl of Vivado HLS, for whose floating-point core a stand-in is made. Lint warnings are
# shown but are not fatal.
function(edgevp_verilate target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TOP;CLASS" "SOURCES;ARGS")
  if(NOT verilator_FOUND)
    message(FATAL_ERROR "${target} needs Verilator 5 (apt install verilator)")
  endif()
  if(NOT arg_CLASS)
    set(arg_CLASS V${arg_TOP})
  endif()
  _edgevp_add_verilator_runtime()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_verilated)
  set(unit ${folder}/${arg_CLASS}/all.inc)
  set(helpers ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/verilog)
  set(sources)
  set(includes)
  set(stand_ins)
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH parent)
    list(APPEND includes -I${parent})
    if(source MATCHES "\\.tcl$")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
      _edgevp_stand_in(${source} stand_in)
      string(APPEND stand_ins "${stand_in}")
    else()
      list(APPEND sources ${source})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES includes)
  # They come last, so that a model of a core among the sources wins.
  if(stand_ins)
    file(CONFIGURE OUTPUT ${folder}/${arg_CLASS}_cores.sv CONTENT "@stand_ins@" @ONLY)
    list(APPEND sources ${folder}/${arg_CLASS}_cores.sv ${helpers}/floating_point.sv)
  endif()

  # Every design defines a static trace_init, which is renamed so that they can share a unit.
  add_custom_command(
    OUTPUT ${unit}
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${folder}/${arg_CLASS}
    COMMAND ${VERILATOR_BIN} --cc -O3 --no-timing --trace-fst --timescale-override 1ps/1ps
            --x-assign 0 --x-initial 0 --top-module ${arg_TOP} --prefix ${arg_CLASS}
            -Wno-fatal -Wno-STMTDLY -Wno-SYMRSVDWORD --Mdir ${folder}/${arg_CLASS}
            ${includes} ${arg_ARGS} ${sources}
    COMMAND ${CMAKE_COMMAND} -DCLASS=${arg_CLASS} -DFOLDER=${folder}/${arg_CLASS}
            "-DSOURCES=${sources}" -P ${helpers}/Ports.cmake
    COMMAND sh -c [[sed "s/\btrace_init\b/$3_trace_init/" "$1"/*.cpp > "$2"]]
            sh ${folder}/${arg_CLASS} ${unit} ${arg_CLASS}
    DEPENDS ${sources} ${helpers}/Ports.cmake
    COMMENT "Verilating ${arg_CLASS}"
    VERBATIM)
  file(CONFIGURE OUTPUT ${folder}/${arg_CLASS}_design.h CONTENT [[
#pragma once
#include "models/rtl/verilated_design.h"
#include "@arg_CLASS@/@arg_CLASS@__Syms.h"
#include "@arg_CLASS@/ports.h"
]] @ONLY)

  set(designs ${target}_designs)
  if(NOT TARGET ${designs})
    file(GENERATE OUTPUT ${folder}/designs.cpp CONTENT
      "#include \"$<JOIN:$<TARGET_PROPERTY:${designs},EDGEVP_UNITS>,\"\n#include \">\"\n")
    add_library(${designs} OBJECT ${folder}/designs.cpp)
    set_target_properties(${designs} PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
    target_compile_options(${designs} PRIVATE -O1 -w)
    target_link_libraries(${designs} PRIVATE edgevp::verilator_runtime)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${designs}>)
    target_include_directories(${target} SYSTEM PRIVATE ${folder})
    target_link_libraries(${target} PRIVATE edgevp::verilator_runtime)
    add_dependencies(${target} ${designs})
  endif()
  target_sources(${designs} PRIVATE ${unit})
  target_include_directories(${designs} PRIVATE ${folder}/${arg_CLASS})
  set_property(TARGET ${designs} APPEND PROPERTY EDGEVP_UNITS ${unit})
endfunction()

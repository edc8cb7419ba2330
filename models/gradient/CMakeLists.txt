edgevp_model(gradient LINK edgevp::rtl)

set(EDGEVP_GRADIENT_SHAPES "32x7x2;32x16x10;4x3x1" CACHE STRING
    "Sizes of the gradient block's RTL to build, each BATCHxINPUTSxOUTPUTS")
set(EDGEVP_GRADIENT_VERILOG "" CACHE PATH
    "A folder of Verilog to use instead of rtl/. It has the first of EDGEVP_GRADIENT_SHAPES")

include(Verilog)
set(shapes ${EDGEVP_GRADIENT_SHAPES})
list(REMOVE_DUPLICATES shapes)
set(folder ${PROJECT_SOURCE_DIR}/rtl)
if(EDGEVP_GRADIENT_VERILOG)
  set(folder ${EDGEVP_GRADIENT_VERILOG})
  list(SUBLIST shapes 0 1 shapes)
elseif(NOT verilator_FOUND)
  message(STATUS "Verilator was not found, so gradient.model=rtl will be refused")
  set(shapes)
endif()
file(GLOB verilog CONFIGURE_DEPENDS ${folder}/*.sv ${folder}/*.v ${folder}/*_ip.tcl)
if(NOT verilog)
  message(FATAL_ERROR "There is no .v or .sv file in ${folder}")
endif()

set(includes)
set(builds)
foreach(shape IN LISTS shapes)
  if(NOT shape MATCHES "^([1-9][0-9]*)x([1-9][0-9]*)x([1-9][0-9]*)$")
    message(FATAL_ERROR "EDGEVP_GRADIENT_SHAPES: '${shape}' is not BATCHxINPUTSxOUTPUTS")
  endif()
  set(class Vgradient_${shape})
  set(sizes "${CMAKE_MATCH_1}, ${CMAKE_MATCH_2}, ${CMAKE_MATCH_3}")
  set(arguments -GBatch=${CMAKE_MATCH_1} -GInputs=${CMAKE_MATCH_2} -GOutputs=${CMAKE_MATCH_3})
  if(EDGEVP_GRADIENT_VERILOG)
    set(arguments -Wno-lint -Wno-style)
  endif()
  edgevp_verilate(edgevp_gradient TOP backward_lite CLASS ${class} SOURCES ${verilog}
                  ARGS ${arguments})
  string(APPEND includes "#include \"${class}_design.h\"\n")
  string(APPEND builds " {{${sizes}}, instantiate<rtl::VerilatedDesign<${class}>>},")
endforeach()

file(CONFIGURE OUTPUT gradient_builds.h
     CONTENT "#pragma once\n@includes@#define EDGEVP_GRADIENT_BUILDS@builds@\n" @ONLY)
target_include_directories(edgevp_gradient PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

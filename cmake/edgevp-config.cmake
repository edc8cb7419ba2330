# find_package(edgevp) gives:
#
#   edgevp::models   every TLM model, or edgevp::dma, edgevp::fp16 and so on for one
#   edgevp::soc      the board, its parameters and its subsystems
#   edgevp::cli      the commands, behind edgevp::cli::main
#   edgevp::edgevp   the installed program, as for `edgevp cc` in a custom command
#   edgevp_verilate  a function that adds a Verilog design to a target
#   edgevp_training_firmware  one that links the training firmware with a back end of your own

if(TARGET edgevp::soc)
  return()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/edgevp-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/TrainingFirmware.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Verilog.cmake)

# A program built elsewhere has no share/ beside it, so it is told where this one is.
cmake_path(SET _edgevp_share NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../../share/edgevp)
file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/edgevp_share_dir.cpp @ONLY CONTENT
  [[extern "C" const char* edgevp_installed_share_dir() { return R"(@_edgevp_share@)"; }
]])
set_property(TARGET edgevp::host APPEND PROPERTY
  INTERFACE_SOURCES ${CMAKE_BINARY_DIR}/edgevp_share_dir.cpp)
unset(_edgevp_share)

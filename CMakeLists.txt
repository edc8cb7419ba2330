cmake_minimum_required(VERSION 3.25)
project(edgevp VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "A virtual platform for on-device training")

option(EDGEVP_BUILD_TESTS "Build the tests and benchmarks" ON)
option(EDGEVP_WERROR "Treat compiler warnings as errors" ON)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Toolchain)
include(Dependencies)
include(ReleasedHeaders)
include(Components)
include(platform/soc/devices.cmake)
include(Firmware)

edgevp_add_subfolders(sw/plan models/* platform/*)

if(EDGEVP_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(Install)
include(Debian)

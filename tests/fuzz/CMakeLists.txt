# Each NAME_fuzzer.cpp is a libFuzzer program. scripts/fuzz.sh builds them, with Clang, and runs them.
option(EDGEVP_FUZZ "Build the fuzzers; needs Clang and EDGEVP_SANITIZE" OFF)
if(NOT EDGEVP_FUZZ)
  return()
endif()

foreach(library IN ITEMS explore formats host jobs onnx pim plan results)
  if(TARGET edgevp_${library})
    target_compile_options(edgevp_${library} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
endforeach()

add_library(fuzz_harness STATIC harness.cpp)
target_link_libraries(fuzz_harness PUBLIC edgevp::explore edgevp_test_files)

add_custom_target(fuzzers)
file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM fuzzer)
  add_executable(${fuzzer} ${source})
  target_link_libraries(${fuzzer} PRIVATE fuzz_harness)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${fuzzer})
endforeach()

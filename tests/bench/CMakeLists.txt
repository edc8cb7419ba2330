# Not part of `all`: benchmarks are built and run by `./dev bench` alone.
file(GLOB sources CONFIGURE_DEPENDS *.cpp ../system/pim/match_cases.cpp)
add_executable(edgevp_bench EXCLUDE_FROM_ALL ${sources})
target_compile_options(edgevp_bench PRIVATE ${EDGEVP_WARNINGS} -O1)
target_link_libraries(edgevp_bench PRIVATE edgevp_test_program edgevp::models
                      $<TARGET_NAME_IF_EXISTS:pim_workloads>)
add_dependencies(edgevp_bench edgevp darknet_oracle)

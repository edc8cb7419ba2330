# The tests and the benchmarks use these.
add_library(pim_workloads STATIC kernel_runner.cpp workloads.cpp)
target_compile_options(pim_workloads PRIVATE ${EDGEVP_WARNINGS} -O1)
target_link_libraries(pim_workloads PUBLIC edgevp::pim edgevp::host edgevp_test_files)
add_dependencies(pim_workloads firmware)

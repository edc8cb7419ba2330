# The tests that drive the built program.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
edgevp_test(system_tests SOURCES ${sources} ../sw/nn/host_job.cpp
            LINK edgevp_test_program edgevp::explore edgevp_nn_host)
# Programs that link sanitised libraries need the sanitisers' run time.
target_compile_definitions(system_tests PRIVATE
  EDGEVP_EXAMPLE_FLAGS="-DCMAKE_CXX_FLAGS=$<$<BOOL:${EDGEVP_SANITIZE}>:-fsanitize=address,undefined>")

add_executable(darknet_oracle training/oracle/darknet_oracle.cpp)
target_compile_options(darknet_oracle PRIVATE ${EDGEVP_WARNINGS})
target_link_libraries(darknet_oracle PRIVATE darknet ZLIB::ZLIB)
set_target_properties(darknet_oracle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(system_tests edgevp compat darknet_oracle)

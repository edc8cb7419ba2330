# The secure application and all that it calls, on the host and always under the sanitizers.
set(sw ${PROJECT_SOURCE_DIR}/sw)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
set(secure ${sw}/devices/secure)
file(GLOB secure_sources CONFIGURE_DEPENDS
     ${secure}/abi/*.cpp ${secure}/application/*.cpp ${secure}/client/client.cpp)
file(GLOB layer_sources CONFIGURE_DEPENDS
     ${sw}/plan/*.cpp ${sw}/nn/*.cpp ${sw}/nn/kernels/*.cpp ${sw}/nn/layers/*.cpp
     ${sw}/nn/runtime/*.cpp)

foreach(part secure layer)
  add_library(edgevp_sanitized_${part} STATIC ${${part}_sources})
  target_include_directories(edgevp_sanitized_${part} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(edgevp_sanitized_${part} PRIVATE ${EDGEVP_WARNINGS} -O0 -g1 ${sanitizers})
  target_link_options(edgevp_sanitized_${part} INTERFACE ${sanitizers})
endforeach()

edgevp_test(secure_application_tests
            LINK edgevp_sanitized_secure edgevp_sanitized_layer edgevp::crypto)
target_sources(secure_application_tests PRIVATE ${secure}/backend.cpp ../nn/host_job.cpp)
# Inline functions that the tests share with the application must be checked too.
target_compile_options(secure_application_tests PRIVATE -fsanitize=address)

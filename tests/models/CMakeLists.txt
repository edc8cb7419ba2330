file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
list(FILTER sources EXCLUDE REGEX "/fp16/[^/]*$")
edgevp_test(model_tests SOURCES ${sources} LINK edgevp::models edgevp::host edgevp_test_files $<TARGET_NAME_IF_EXISTS:pim_workloads>)

edgevp_add_subfolders(*)

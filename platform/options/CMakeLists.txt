find_package(CLI11 REQUIRED)

edgevp_library(options COLD LINK edgevp::jobs)
target_link_libraries(edgevp_options PRIVATE $<BUILD_INTERFACE:CLI11::CLI11>)
# CLI11 takes long to compile, and only this file includes it.
set_source_files_properties(arguments.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)

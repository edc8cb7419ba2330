file(READ page.css page_css)
file(READ chart.css chart_css)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.css chart.css)
configure_file(styles.cpp.in styles.cpp @ONLY)

edgevp_library(report COLD SELF_REGISTERING LINK edgevp::jobs)
target_sources(edgevp_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/styles.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/styles.cpp PROPERTIES
                            SKIP_UNITY_BUILD_INCLUSION ON)
# Joining strings is slow to optimise and quick to run.
target_compile_options(edgevp_report PRIVATE -Og)
set_target_properties(edgevp_report PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

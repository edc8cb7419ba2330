list(TRANSFORM EDGEVP_DEVICES REPLACE "(.+)" "../devices/\\1/*.cpp" OUTPUT_VARIABLE descriptors)
file(GLOB sources CONFIGURE_DEPENDS *.cpp ${descriptors})
edgevp_library(soc COLD SELF_REGISTERING SOURCES ${sources} LINK edgevp::models edgevp::host)
target_link_libraries(edgevp_soc PRIVATE tomlplusplus::tomlplusplus)

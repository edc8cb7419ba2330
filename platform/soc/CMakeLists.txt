list(TRANSFORM EDGEVP_DEVICES REPLACE "(.+)" "../devices/\\1/*.cpp" OUTPUT_VARIABLE descriptors)
file(GLOB sources CONFIGURE_DEPENDS *.cpp ${descriptors})
edgevp_library(soc COLD SOURCES ${sources} LINK edgevp::models edgevp::formats edgevp::results)
target_link_libraries(edgevp_soc PRIVATE fdt tomlplusplus::tomlplusplus)

list(TRANSFORM EDGEVP_DEVICES REPLACE "(.+)" "DEVICE(\\1)" OUTPUT_VARIABLE calls)
list(JOIN calls " " calls)
file(CONFIGURE OUTPUT listed_devices.h CONTENT "#define EDGEVP_EACH_DEVICE(DEVICE) @calls@\n" @ONLY)
target_include_directories(edgevp_soc PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

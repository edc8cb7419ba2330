file(GLOB sources CONFIGURE_DEPENDS *.cpp ../devices/*/abi/*.cpp)
edgevp_library(plan SOURCES ${sources})

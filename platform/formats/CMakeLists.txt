file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/formats/onnx/[^/]*$")
edgevp_library(formats SOURCES ${sources}
  LINK edgevp::base edgevp::plan PkgConfig::libelf PkgConfig::stb ZLIB::ZLIB)

add_subdirectory(onnx)

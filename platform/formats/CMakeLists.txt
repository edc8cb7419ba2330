file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/formats/onnx/[^/]*$")
edgevp_library(formats SOURCES ${sources}
  LINK edgevp::host edgevp::plan
       PkgConfig::icu PkgConfig::libelf PkgConfig::libexif PkgConfig::libzip PkgConfig::stb ZLIB::ZLIB)

add_subdirectory(onnx)

file(GLOB platforms CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.toml)
foreach(platform IN LISTS platforms)
  configure_file(${platform} ${EDGEVP_SHARE_DIR}/platforms/${platform} COPYONLY)
endforeach()

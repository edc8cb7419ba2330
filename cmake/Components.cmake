# A folder is a component: its CMakeLists.txt names what it links, and its sources are its files.

# Adds every folder that matches one of the patterns and has a CMakeLists.txt.
function(edgevp_add_subfolders)
  list(TRANSFORM ARGN APPEND /CMakeLists.txt OUTPUT_VARIABLE patterns)
  file(GLOB lists CONFIGURE_DEPENDS ${patterns})
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

set(EDGEVP_COMPAT_INCLUDE_DIR ${PROJECT_BINARY_DIR}/compat)
edgevp_compat_headers(${EDGEVP_COMPAT_INCLUDE_DIR} "models|platform|sw/abi|sw/plan")
add_custom_target(compat)

function(_edgevp_archive target)
  add_library(${target} STATIC ${ARGN})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE ${EDGEVP_WARNINGS})
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:include/edgevp>)
  set_property(GLOBAL APPEND PROPERTY EDGEVP_LIBRARIES ${target})
endfunction()

# edgevp_library(NAME [SELF_REGISTERING] [COLD] [SOURCES file...] [LINK target...])
#
# Defines edgevp::NAME from SOURCES, by default the .cpp files in and below this folder. A
# SELF_REGISTERING library is linked whole, because nothing refers to its registrations by name. A
# COLD one is on no hot path, and is optimised less so that it compiles sooner.
#
# A library of platform/ also has the sources of each listed device's platform/devices/*/NAME/.
#
# The sources of the same folder under compat/ become edgevp_NAME_compat, which only the installed
# edgevp::NAME links.
function(edgevp_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SELF_REGISTERING;COLD" "" "SOURCES;LINK")
  if(NOT arg_SOURCES)
    file(GLOB_RECURSE arg_SOURCES CONFIGURE_DEPENDS *.cpp)
  endif()
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  if(folder MATCHES "^platform/")
    list(TRANSFORM EDGEVP_DEVICES REPLACE "(.+)" "../devices/\\1/${name}/*.cpp" OUTPUT_VARIABLE parts)
    file(GLOB parts CONFIGURE_DEPENDS ${parts})
    list(APPEND arg_SOURCES ${parts})
  endif()
  file(GLOB_RECURSE wrappers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/compat/${folder}/*.cpp)

  set(target edgevp_${name})
  _edgevp_archive(${target} ${arg_SOURCES})
  target_compile_options(${target} PRIVATE $<$<AND:$<BOOL:${arg_COLD}>,$<CONFIG:Release>>:-O1>)
  target_link_libraries(${target} PUBLIC ${arg_LINK})

  if(arg_SELF_REGISTERING OR wrappers)
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name}_archive)
    set(archive ${target})
    if(arg_SELF_REGISTERING)
      set(archive "$<LINK_LIBRARY:WHOLE_ARCHIVE,$<TARGET_NAME:${target}>>")
    endif()
    if(wrappers)
      _edgevp_archive(${target}_compat ${wrappers})
      target_compile_options(${target}_compat PRIVATE -O0)
      target_include_directories(${target}_compat BEFORE PRIVATE ${EDGEVP_COMPAT_INCLUDE_DIR})
      target_link_libraries(${target}_compat PUBLIC ${archive})
      set_target_properties(${target}_compat PROPERTIES EXPORT_NAME ${name}_compat)
      add_dependencies(compat ${target}_compat)
      list(PREPEND archive $<INSTALL_INTERFACE:edgevp::${name}_compat>)
    endif()
    set(target ${target}_whole)
    add_library(${target} INTERFACE)
    target_link_libraries(${target} INTERFACE ${archive})
    set_property(GLOBAL APPEND PROPERTY EDGEVP_LIBRARIES ${target})
  endif()
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  add_library(edgevp::${name} ALIAS ${target})
endfunction()

# edgevp_model(NAME ...): a library of models/, which also becomes part of edgevp::models.
function(edgevp_model name)
  edgevp_library(${name} ${ARGN})
  target_link_libraries(edgevp_${name} PUBLIC edgevp::common)
  target_link_libraries(edgevp_models INTERFACE edgevp::${name})
endfunction()

add_library(edgevp_models INTERFACE)
add_library(edgevp::models ALIAS edgevp_models)
set_target_properties(edgevp_models PROPERTIES EXPORT_NAME models)
set_property(GLOBAL APPEND PROPERTY EDGEVP_LIBRARIES edgevp_models)

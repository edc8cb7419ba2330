# What keeps the released headers working: moved-headers.txt and compat/. docs/developing.md has
# the rules.

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH EDGEVP_ROOT_DIR)

# edgevp_compat_headers(FOLDER PATTERN)
#
# Writes into FOLDER the moved and the replaced headers whose released path matches PATTERN.
function(edgevp_compat_headers folder pattern)
  set(table ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/moved-headers.txt)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
  file(STRINGS ${table} rows REGEX "^(${pattern})")
  foreach(row IN LISTS rows)
    separate_arguments(headers UNIX_COMMAND "${row}")
    list(POP_FRONT headers old)
    if(EXISTS ${EDGEVP_ROOT_DIR}/${old})
      configure_file(${EDGEVP_ROOT_DIR}/${old} ${folder}/current/${old} COPYONLY)
      list(PREPEND headers current/${old})
    endif()
    list(TRANSFORM headers REPLACE "(.+)" "#include \"\\1\"\n")
    list(JOIN headers "" includes)
    if(NOT EXISTS ${EDGEVP_ROOT_DIR}/compat/${old})
      file(CONFIGURE OUTPUT ${folder}/${old} CONTENT "/* This header has moved. */\n${includes}")
    endif()
  endforeach()

  set(compat ${EDGEVP_ROOT_DIR}/compat)
  file(GLOB_RECURSE replaced CONFIGURE_DEPENDS RELATIVE ${compat} ${compat}/*.h)
  list(FILTER replaced INCLUDE REGEX "^(${pattern})")
  foreach(header IN LISTS replaced)
    configure_file(${compat}/${header} ${folder}/${header} COPYONLY)
    if(EXISTS ${EDGEVP_ROOT_DIR}/${header})
      configure_file(${EDGEVP_ROOT_DIR}/${header} ${folder}/current/${header} COPYONLY)
    endif()
  endforeach()
endfunction()

# Removes from a list of the tree's headers those in whose place compat/ or the table has one.
function(edgevp_drop_replaced_headers list)
  file(READ ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/moved-headers.txt table)
  foreach(header IN LISTS ${list})
    if(EXISTS ${EDGEVP_ROOT_DIR}/compat/${header} OR table MATCHES "\n${header} ")
      list(REMOVE_ITEM ${list} ${header})
    endif()
  endforeach()
  set(${list} ${${list}} PARENT_SCOPE)
endfunction()

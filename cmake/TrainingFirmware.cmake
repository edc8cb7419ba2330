# edgevp_training_firmware(TARGET SOURCES file... [FLAGS flag...])
#
# Links our training firmware with back ends of your own, as TARGET.elf beside TARGET, whose sources
# find its path in the macro EDGEVP_TRAINING_FIRMWARE.
function(edgevp_training_firmware target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;FLAGS")
  cmake_path(SET ours NORMALIZE
    ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../../share/edgevp/sdk/lib/training)
  set(firmware ${CMAKE_CURRENT_BINARY_DIR}/${target}.elf)
  set(objects)
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source)
    list(LENGTH objects number)
    set(object ${firmware}.${number}.o)
    add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d VERBATIM
      COMMAND edgevp::edgevp cc -c ${source} -o ${object} -MD -MF ${object}.d ${arg_FLAGS})
    list(APPEND objects ${object})
  endforeach()
  add_custom_command(OUTPUT ${firmware} DEPENDS ${objects} ${ours}/libnn.a VERBATIM
    COMMAND edgevp::edgevp cc ${objects} -o ${firmware} ${arg_FLAGS} -L${ours}
            -Wl,--whole-archive,-ltrain_main,-lnn,--no-whole-archive)
  target_sources(${target} PRIVATE ${firmware})
  target_compile_definitions(${target} PRIVATE EDGEVP_TRAINING_FIRMWARE="${firmware}")
endfunction()

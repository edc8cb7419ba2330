# A script that lists a verilated design's ports as rtl::PortsOf<CLASS>, since the generated class
# keeps neither their names nor their widths. Takes CLASS, FOLDER and SOURCES.

cmake_minimum_required(VERSION 3.25)

set(verilog)
foreach(source IN LISTS SOURCES)
  file(READ ${source} text)
  string(APPEND verilog "${text}")
endforeach()

# Whether a port would be an active-high reset. Its name decides (rst, but not rst_n, nrst or
# rst_ni), unless the Verilog only ever tests it for zero.
function(is_high_reset port result)
  string(TOLOWER ${port} name)
  if(NOT name MATCHES "rst|reset|clr|clear"
     OR name MATCHES "(rst|reset|clr|clear)_?[nblx]i?(_|$)|_ni?$|(^|_)n_?a?(rst|reset|clr|clear)")
    return()
  endif()
  set(_ "[ \t\r\n]*")
  set(equals "${port}${_}==${_}(1'[bdh])?")
  if(verilog MATCHES "posedge${_}${port}${_}\\)|if${_}\\(+${_}(${port}${_}[)|]|${equals}1${_}\\))"
     OR NOT verilog MATCHES "negedge${_}${port}${_}\\)|if${_}\\(+${_}([!~]${_}${port}|${equals}0)${_}\\)")
    set(${result} true PARENT_SCOPE)
  endif()
endfunction()

set(declaration "VL_(IN|OUT|INOUT)(8|16|64|W)?\\(\\(?&([A-Za-z0-9_]+)\\)?,([0-9]+),([0-9]+)")
file(STRINGS ${FOLDER}/${CLASS}.h lines REGEX "${declaration}")
set(rows)
foreach(line IN LISTS lines)
  if(line MATCHES "${declaration}")
    set(member ${CMAKE_MATCH_3})
    math(EXPR bits "${CMAKE_MATCH_4} - ${CMAKE_MATCH_5} + 1")
    string(COMPARE EQUAL ${CMAKE_MATCH_1} IN is_input)
    # Verilator renames words that some C++ reserves, `interrupt` among them, and double underscores.
    string(REPLACE __SYM__ "" port ${member})
    string(REPLACE __05F _ port ${port})
    set(is_high false)
    if(is_input AND bits EQUAL 1)
      is_high_reset(${port} is_high)
    endif()
    string(APPEND rows "      {\"${port}\", {top.${member}, ${bits}}, ${is_input} != 0, ${is_high}},\n")
  endif()
endforeach()

file(WRITE ${FOLDER}/ports.h "template <>
struct edgevp::rtl::PortsOf<${CLASS}> {
  static std::vector<Port> list(${CLASS}& top) {
    return {
${rows}    };
  }
};
")

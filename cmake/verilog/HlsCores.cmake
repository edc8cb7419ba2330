# Vivado HLS leaves each floating-point core out of its Verilog, and writes a script NAME_ip.tcl that
# makes Vivado generate it. _edgevp_stand_in reads such a script, and sets `result` to a module of
# that name and those ports around floating_point.sv; or to nothing, with a warning.
function(_edgevp_stand_in script result)
  file(READ ${script} text)
  set(${result} "" PARENT_SCOPE)
  if(NOT text MATCHES "create_ip -name floating_point [^\n]*-module_name +([A-Za-z0-9_]+)")
    message(WARNING "${script} makes no floating-point core, so it has no stand-in")
    return()
  endif()
  set(module ${CMAKE_MATCH_1})
  string(TOLOWER "${text}" text)
  foreach(key operation_type add_sub_value c_compare_operation a_precision_type c_latency has_aclken
              c_a_exponent_width c_a_fraction_width c_result_exponent_width c_result_fraction_width)
    if(NOT text MATCHES "config\\.${key} +{?([a-z0-9_]+)")
      message(WARNING "${script} does not set ${key}, so ${module} has no stand-in")
      return()
    endif()
    set(${key} ${CMAKE_MATCH_1})
  endforeach()

  set(operation ${operation_type})
  if(operation_type STREQUAL "add_subtract")
    set(operation ${add_sub_value})
  elseif(operation_type STREQUAL "compare")
    set(operation ${c_compare_operation})
  elseif(a_precision_type MATCHES "^uint")
    set(operation unsigned_to_float)
  endif()
  set(binary "add|subtract|both|multiply|divide|programmable")
  set(unary "(fixed|unsigned|float)_to_float|(rec_)?square_root|reciprocal|exponential|logarithm")
  if(NOT operation MATCHES "^(${binary}|${unary})$")
    message(WARNING "${script}: there is no stand-in for ${operation_type} (${operation})")
    return()
  endif()

  math(EXPR a_top "(${c_a_exponent_width} + ${c_a_fraction_width} + 7) / 8 * 8 - 1")
  math(EXPR top "(${c_result_exponent_width} + ${c_result_fraction_width} + 7) / 8 * 8 - 1")
  set(ports)
  set(clock "1'b0")
  set(enable "1'b1")
  set(valid s_axis_a_tvalid)
  set(b "'0")
  set(code "'0")
  if(c_latency GREATER 0 OR has_aclken)
    set(clock aclk)
    string(APPEND ports "input aclk, ")
  endif()
  if(has_aclken)
    set(enable aclken)
    string(APPEND ports "input aclken, ")
  endif()
  if(operation MATCHES "^(${binary})$")
    set(b "64'(s_axis_b_tdata)")
    string(APPEND valid " && s_axis_b_tvalid")
    string(APPEND ports "input s_axis_b_tvalid, input [${a_top}:0] s_axis_b_tdata, ")
  endif()
  if(operation MATCHES "both|programmable")
    set(code s_axis_operation_tdata)
    string(APPEND valid " && s_axis_operation_tvalid")
    string(APPEND ports "input s_axis_operation_tvalid, input [7:0] s_axis_operation_tdata, ")
  endif()
  set(${result} "module ${module} (${ports}
    input s_axis_a_tvalid, input [${a_top}:0] s_axis_a_tdata,
    output m_axis_result_tvalid, output [${top}:0] m_axis_result_tdata);
  logic [63:0] result;
  assign m_axis_result_tdata = result[${top}:0];
  edgevp_floating_point #(\"${operation}\", ${c_a_exponent_width}, ${c_a_fraction_width},
      ${c_result_exponent_width}, ${c_result_fraction_width}, ${c_latency}) core (
    ${clock}, ${enable}, ${valid}, 64'(s_axis_a_tdata), ${b}, ${code}, m_axis_result_tvalid, result);
endmodule
" PARENT_SCOPE)
endfunction()

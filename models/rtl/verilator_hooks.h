/// Verilator's run-time library is compiled with this header, so that it neither prints to standard
/// output nor ends the program. $finish, $stop, $error, $fatal and a missing memory file throw
/// rtl::DesignStopped out of the evaluation.
#pragma once

#define VL_USER_FINISH
#define VL_USER_STOP
#define VL_USER_FATAL
#define VL_USER_WARN
#define VL_PRINTF edgevp_verilog_printf

[[gnu::format(printf, 1, 2)]] void edgevp_verilog_printf(const char* format, ...);

// Traits of other people's Verilog, side by side in one design so that it compiles once.

`define STREAM(NAME, BITS) \
    input [BITS-1:0] s_``NAME``_TDATA, input [(BITS+7)/8-1:0] s_``NAME``_TKEEP, \
    input s_``NAME``_TLAST, s_``NAME``_TVALID, output s_``NAME``_TREADY, \
    output logic [BITS-1:0] m_``NAME``_TDATA, output logic [(BITS+7)/8-1:0] m_``NAME``_TKEEP, \
    output logic m_``NAME``_TLAST, m_``NAME``_TVALID, input m_``NAME``_TREADY

`define REGISTER(NAME) \
  assign s_``NAME``_TREADY = !m_``NAME``_TVALID || m_``NAME``_TREADY; \
  always_ff @(posedge clk) \
    if (rst) m_``NAME``_TVALID <= 0; \
    else if (s_``NAME``_TREADY) \
      {m_``NAME``_TVALID, m_``NAME``_TLAST, m_``NAME``_TKEEP, m_``NAME``_TDATA} <= \
      {s_``NAME``_TVALID, s_``NAME``_TLAST, s_``NAME``_TKEEP & keep[$bits(s_``NAME``_TKEEP)-1:0], \
       s_``NAME``_TDATA};

module blocks (
    input clk,
    input rst,

    // Pipeline registers, which pass on the lanes of `keep`.
    input [127:0] keep,
    `STREAM(8, 8),
    `STREAM(12, 12),
    `STREAM(24, 24),
    `STREAM(64, 64),
    `STREAM(1024, 1024),

    // What goes wrong, and when.
    input [2:0] trouble,

    // One burst is read from `source`, and written with the same shape to `target`.
    input start,
    input [63:0] source, target,
    input [7:0] length, strobes,
    input [2:0] size,
    input [1:0] kind,
    output logic interrupt,
    output logic [1:0] worst,
    output logic m_axi_arvalid, m_axi_awvalid, m_axi_wvalid,
    output m_axi_rready, m_axi_bready, m_axi_wlast,
    output [63:0] m_axi_araddr, m_axi_awaddr, m_axi_wdata,
    output [7:0] m_axi_arlen, m_axi_awlen, m_axi_wstrb,
    output [2:0] m_axi_arsize, m_axi_awsize,
    output [1:0] m_axi_arburst, m_axi_awburst,
    input m_axi_arready, m_axi_awready, m_axi_wready, m_axi_rvalid, m_axi_rlast, m_axi_bvalid,
    input [63:0] m_axi_rdata,
    input [1:0] m_axi_rresp, m_axi_bresp,

    // Four registers, with the names and the few address bits that HLS gives them.
    input [3:0] s_axi_AWADDR, s_axi_ARADDR, s_axi_WSTRB,
    input [31:0] s_axi_WDATA,
    input s_axi_AWVALID, s_axi_WVALID, s_axi_BREADY, s_axi_ARVALID, s_axi_RREADY,
    output s_axi_AWREADY, s_axi_WREADY, s_axi_ARREADY,
    output logic s_axi_BVALID, s_axi_RVALID,
    output logic [31:0] s_axi_RDATA,

    // Names that a reset may have.
    input rst_n, aresetn, nreset, rst_ni, sys_reset_b, ap_rst, areset, main_reset, inverted_reset,

    // The floating-point cores, on the two halves of `source` or on all of it.
    input [7:0] code,
    output [31:0] sum, quotient, converted, narrowed,
    output [7:0] comparison,
    output sum_valid
);
  `REGISTER(8)
  `REGISTER(12)
  `REGISTER(24)
  `REGISTER(64)
  `REGISTER(1024)

  logic [7:0] rom[2];
  initial if (trouble == 1) $readmemh("./no_such_rom.dat", rom);
  always @(posedge clk) begin
    if (trouble == 2) $finish;
    if (trouble == 3) $error("bad word at %0t", $time);
    if (trouble == 4) $fatal(1, "no way on");
    if (trouble == 5) $stop;
    if (!inverted_reset) rom[0] <= 0;
  end

  logic [63:0] buffer[256];
  logic [7:0] beat;
  logic started;
  assign {m_axi_araddr, m_axi_arlen, m_axi_arsize, m_axi_arburst} = {source, length, size, kind};
  assign {m_axi_awaddr, m_axi_awlen, m_axi_awsize, m_axi_awburst} = {target, length, size, kind};
  assign {m_axi_wdata, m_axi_wstrb, m_axi_wlast} = {buffer[beat], strobes, beat == length};
  assign {m_axi_rready, m_axi_bready} = 2'b11;
  always_ff @(posedge clk) begin
    started <= start;
    if (m_axi_arready) m_axi_arvalid <= 0;
    if (m_axi_awready) m_axi_awvalid <= 0;
    if (start && !started) {m_axi_arvalid, interrupt, beat, worst} <= {1'b1, 11'b0};
    if (m_axi_rvalid) begin
      buffer[beat] <= m_axi_rdata;
      beat <= m_axi_rlast ? 0 : beat + 1;
      worst <= worst | m_axi_rresp;
      if (m_axi_rlast) {m_axi_awvalid, m_axi_wvalid} <= 2'b11;
    end
    if (m_axi_wvalid && m_axi_wready) {beat, m_axi_wvalid} <= {beat + 8'd1, !m_axi_wlast};
    if (m_axi_bvalid) {interrupt, worst} <= {1'b1, worst | m_axi_bresp};
    if (rst) {m_axi_arvalid, m_axi_awvalid, m_axi_wvalid, interrupt} <= 0;
  end

  logic [3:0][3:0][7:0] registers;
  assign {s_axi_AWREADY, s_axi_WREADY} = {2{s_axi_AWVALID && s_axi_WVALID && !s_axi_BVALID}};
  assign s_axi_ARREADY = !s_axi_RVALID;
  always_ff @(posedge clk) begin
    s_axi_BVALID <= s_axi_WREADY || (s_axi_BVALID && !s_axi_BREADY);
    s_axi_RVALID <= s_axi_ARREADY ? s_axi_ARVALID : !s_axi_RREADY;
    if (s_axi_ARREADY) s_axi_RDATA <= registers[s_axi_ARADDR[3:2]];
    for (int lane = 0; lane < 4; ++lane)
      if (s_axi_WREADY && s_axi_WSTRB[lane])
        registers[s_axi_AWADDR[3:2]][lane] <= s_axi_WDATA[8*lane+:8];
  end

`define OPERANDS .s_axis_a_tvalid(start), .s_axis_a_tdata(source[31:0]), \
                 .s_axis_b_tvalid(start), .s_axis_b_tdata(source[63:32])
`define CODE .s_axis_operation_tvalid(start), .s_axis_operation_tdata(code)
`define RESULT(DATA, VALID) .m_axis_result_tdata(DATA), .m_axis_result_tvalid(VALID)
  faddfsub adder (.aclk(clk), .aclken(1'b1), `OPERANDS, `CODE, `RESULT(sum, sum_valid));
  fdiv divider (`OPERANDS, `RESULT(quotient,));
  fcmp comparator (`OPERANDS, `CODE, `RESULT(comparison,));
  sitofp converter (.s_axis_a_tvalid(start), .s_axis_a_tdata(source), `RESULT(converted,));
  fptrunc narrower (.s_axis_a_tvalid(start), .s_axis_a_tdata(source), `RESULT(narrowed,));
endmodule

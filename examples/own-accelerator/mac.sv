// The device of interface.h with one multiplier, an AXI-Lite slave and an AXI-Lite master.
// For each result it reads the old value and then a word of A and of B in turn.
module mac (
    input  logic        clk, rst_n,
    output logic        irq,
    input  logic [ 5:0] s_axi_awaddr, s_axi_araddr,
    input  logic [31:0] s_axi_wdata,
    output logic [31:0] s_axi_rdata,
    input  logic        s_axi_awvalid, s_axi_wvalid, s_axi_bready, s_axi_arvalid, s_axi_rready,
    output logic        s_axi_awready, s_axi_wready, s_axi_bvalid, s_axi_arready, s_axi_rvalid,
    output logic [31:0] m_axi_awaddr, m_axi_araddr, m_axi_wdata,
    input  logic [31:0] m_axi_rdata,
    output logic        m_axi_awvalid, m_axi_wvalid, m_axi_bready, m_axi_arvalid, m_axi_rready,
    input  logic        m_axi_awready, m_axi_wready, m_axi_bvalid, m_axi_arready, m_axi_rvalid
);
  localparam int A = 0, B = 1, C = 2, Rows = 3, Columns = 4, Depth = 5, ARow = 6, AStep = 7;
  localparam int Accumulates = 8, Run = 9;

  // Shifts right, and keeps in the last bit whether any one was lost.
  function automatic logic [75:0] aligned(logic [47:0] digits, int distance);
    logic [75:0] wide = {2'b0, digits, 26'b0};
    return (wide >> distance) | 76'((wide >> distance) << distance != wide);
  endfunction

  // x * y + z, rounded once to nearest even.
  function automatic logic [31:0] fused(logic [31:0] x, y, z);
    logic no_product = x[30:23] == 0 || y[30:23] == 0, no_addend = z[30:23] == 0;
    int of_product = no_product ? -999 : int'(x[30:23]) + int'(y[30:23]) - 127;
    int of_addend = no_addend ? -999 : int'(z[30:23]);
    int exponent = of_product > of_addend ? of_product : of_addend;
    logic [75:0] product = aligned(no_product ? 0 : 48'({1'b1, x[22:0]}) * 48'({1'b1, y[22:0]}),
                                   exponent - of_product);
    logic [75:0] addend = aligned(no_addend ? 0 : {2'b01, z[22:0], 23'b0}, exponent - of_addend);
    logic sign = product > addend ? x[31] ^ y[31] : z[31];
    logic [75:0] total = (x[31] ^ y[31]) == z[31] ? product + addend
                       : product > addend ? product - addend : addend - product;
    exponent += 3;
    for (int step = 64; step > 0; step /= 2) begin
      if (total >> (76 - step) == 0) begin
        total <<= step;
        exponent -= step;
      end
    end
    if (!total[75] || exponent <= 0) return 0;
    if (exponent >= 255) return {sign, 8'hFF, 23'b0};
    return {sign, {8'(exponent), total[74:52]} + 31'(total[51] && (total[52] || total[50:0] != 0))};
  endfunction

  logic [31:0] registers[16];
  logic [31:0] row, column, asked, received, factor;
  logic busy;
  wire [31:0] words = 2 * registers[Depth] + 1;
  wire [31:0] k = (asked - 1) / 2;

  assign s_axi_awready = s_axi_awvalid && s_axi_wvalid && !s_axi_bvalid;
  assign s_axi_wready = s_axi_awready;
  assign s_axi_arready = !s_axi_rvalid;
  assign m_axi_awaddr = registers[C] + 4 * (row * registers[Columns] + column);
  assign m_axi_araddr = asked == 0 ? m_axi_awaddr
                      : asked[0] ? registers[A] + 4 * (row * registers[ARow] + k * registers[AStep])
                      : registers[B] + 4 * (k * registers[Columns] + column);
  assign m_axi_arvalid = busy && asked != words;
  assign {m_axi_rready, m_axi_bready} = 2'b11;

  always_ff @(posedge clk) begin
    if (s_axi_bready) s_axi_bvalid <= 0;
    if (s_axi_rready) s_axi_rvalid <= 0;
    if (s_axi_arvalid && s_axi_arready) begin
      {s_axi_rvalid, s_axi_rdata} <= {1'b1, registers[4'(s_axi_araddr >> 2)]};
    end
    if (s_axi_awready) begin
      {s_axi_bvalid, registers[4'(s_axi_awaddr >> 2)]} <= {1'b1, s_axi_wdata};
      if (s_axi_awaddr == 6'(4 * Run)) {busy, irq} <= {s_axi_wdata[0], 1'b0};
      {row, column, asked, received} <= 0;
    end

    if (m_axi_arvalid && m_axi_arready) asked <= asked + 1;
    if (m_axi_awready) m_axi_awvalid <= 0;
    if (m_axi_wready) m_axi_wvalid <= 0;
    if (m_axi_rvalid) begin
      received <= received + 1;
      if (received == 0) m_axi_wdata <= registers[Accumulates] != 0 ? m_axi_rdata : 0;
      else if (received[0]) factor <= m_axi_rdata;
      else m_axi_wdata <= fused(factor, m_axi_rdata, m_axi_wdata);
      if (received + 1 == words) {m_axi_awvalid, m_axi_wvalid} <= 2'b11;
    end
    if (m_axi_bvalid) begin
      {asked, received} <= 0;
      {row, column} <= column + 1 == registers[Columns] ? {row + 32'd1, 32'd0} : {row, column + 32'd1};
      if (column + 1 == registers[Columns] && row + 1 == registers[Rows]) {busy, irq} <= 2'b01;
    end

    if (!rst_n) {busy, irq, s_axi_bvalid, s_axi_rvalid, m_axi_awvalid, m_axi_wvalid} <= 0;
  end
endmodule

// Stands in, for simulation only, for Xilinx's Floating-Point Operator without flow control.
//
// It rounds to nearest even and takes subnormal numbers as zero, in and out. Each operation is done
// in double precision and rounded again, which changes no sum, product, quotient or root of a
// narrower format. A precision counts the hidden bit. Of a fixed-point operand, the two widths are
// those of its whole part and its fraction.
module edgevp_floating_point #(
    parameter string Operation = "add",
    parameter int Exponent = 8,
    parameter int Precision = 24,
    parameter int ResultExponent = 8,
    parameter int ResultPrecision = 24,
    parameter int Latency = 0
) (
    input logic clk,
    input logic enable,
    input logic valid,
    input logic [63:0] a,
    input logic [63:0] b,
    // Bit 0 subtracts. Bits 3, 4 and 5 ask for less, equal and greater; none of them, for unordered.
    input logic [7:0] code,
    output logic result_valid,
    output logic [63:0] result
);
  localparam int Width = Exponent + Precision;
  localparam int ResultBias = (1 << (ResultExponent - 1)) - 1;
  localparam logic [63:0] Infinity = ((64'd1 << ResultExponent) - 1) << (ResultPrecision - 1);

  function automatic real to_real(logic [63:0] value);
    int top = (1 << Exponent) - 1;
    int biased = int'(value >> (Precision - 1)) & top;
    logic [51:0] fraction = 52'(value << (53 - Precision));
    if (biased == 0) return $bitstoreal({value[Width-1], 63'b0});
    return $bitstoreal(
        {value[Width-1], biased == top ? 11'h7ff : 11'(biased - top / 2 + 1023), fraction}
    );
  endfunction

  // The number is `digits`, with its leading one at bit 63, times 2 to the (`power` - 63).
  function automatic logic [63:0] round(logic sign, int power, logic [63:0] digits);
    logic [63:0] kept = digits >> (64 - ResultPrecision);
    logic [63:0] rest = digits << ResultPrecision;
    logic [63:0] magnitude;
    int biased = power + ResultBias;
    if (rest[63] && (kept[0] || rest[62:0] != 0)) kept += 1;
    if (kept >> ResultPrecision != 0) begin
      kept >>= 1;
      biased += 1;
    end
    if (digits == 0 || biased <= 0) magnitude = 0;
    else if (biased > 2 * ResultBias) magnitude = Infinity;
    else magnitude = ((64'(biased) - 1) << (ResultPrecision - 1)) + kept;
    return 64'(sign) << (ResultExponent + ResultPrecision - 1) | magnitude;
  endfunction

  function automatic logic [63:0] from_real(real value);
    logic [63:0] raw = $realtobits(value);
    if (raw[62:52] == '1 && raw[51:0] != 0) return Infinity | 64'd1 << (ResultPrecision - 2);
    return round(raw[63], int'(raw[62:52]) - 1023, {1'b1, raw[51:0], 11'b0});
  endfunction

  function automatic logic [63:0] from_fixed(logic [63:0] value, logic is_signed);
    logic sign = is_signed && value[Width-1];
    logic [63:0] digits = (sign ? -value : value) << (64 - Width);
    int power = Exponent - 1;
    for (int step = 32; step > 0; step /= 2) begin
      if (digits >> (64 - step) == 0) begin
        digits <<= step;
        power -= step;
      end
    end
    return round(sign, power, digits);
  endfunction

  logic [63:0] answer;
  if (Operation == "fixed_to_float" || Operation == "unsigned_to_float") begin : g_fixed
    assign answer = from_fixed(a, Operation == "fixed_to_float");
  end else if (Operation == "programmable") begin : g_compare
    logic [2:0] order;
    assign order  = {to_real(a) > to_real(b), to_real(a) == to_real(b), to_real(a) < to_real(b)};
    assign answer = {63'b0, code[5:3] == 0 ? order == 0 : (order & code[5:3]) != 0};
  end else begin : g_arithmetic
    function automatic real calculate(real x, real y);
      if (Operation == "add") return x + y;
      if (Operation == "subtract") return x - y;
      if (Operation == "both") return code[0] ? x - y : x + y;
      if (Operation == "multiply") return x * y;
      if (Operation == "divide") return x / y;
      if (Operation == "reciprocal") return 1.0 / x;
      if (Operation == "square_root") return $sqrt(x);
      if (Operation == "rec_square_root") return 1.0 / $sqrt(x);
      if (Operation == "exponential") return $exp(x);
      if (Operation == "logarithm") return $ln(x);
      return x;
    endfunction
    assign answer = from_real(calculate(to_real(a), to_real(b)));
  end

  if (Latency == 0) begin : g_direct
    assign {result_valid, result} = {valid, answer};
  end else begin : g_pipeline
    logic [Latency-1:0][64:0] stages;
    always_ff @(posedge clk) if (enable) stages <= (65 * Latency)'({stages, valid, answer});
    assign {result_valid, result} = stages[Latency-1];
  end
endmodule

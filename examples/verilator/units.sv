// The generator, rmask and rounding units of a tile. docs/guides/hardware-models.md describes their bits.

// One draw, which is two steps of xoroshiro128aox. A state is {s1, s0}.
module generator (
    input  logic [127:0] state,
    output logic [127:0] next_state,
    output logic [ 63:0] r0,
    output logic [ 63:0] r1
);
  function automatic logic [63:0] rotate_left(logic [63:0] x, int places);
    return x << places | x >> (64 - places);
  endfunction

  function automatic logic [63:0] scramble(logic [127:0] s);
    logic [63:0] both = s[63:0] & s[127:64];
    return s[63:0] ^ s[127:64] ^ (rotate_left(both, 1) | rotate_left(both, 2));
  endfunction

  function automatic logic [127:0] step(logic [127:0] s);
    logic [63:0] either = s[63:0] ^ s[127:64];
    return {rotate_left(either, 36), rotate_left(s[63:0], 55) ^ either ^ either << 14};
  endfunction

  assign r0 = scramble(state);
  assign r1 = scramble(step(state));
  assign next_state = step(step(state));
endmodule

// Keeps each lane whose random bits are below the probability, and clears the others.
module rmask (
    input  logic        wide,         // Two lanes of 32 bits, and not four of 16.
    input  logic [16:0] probability,
    input  logic [63:0] r0,
    input  logic [63:0] value,
    output logic [63:0] result
);
  logic [3:0] kept;
  for (genvar i = 0; i < 4; i++) begin : lanes
    assign kept[i] = {1'b0, r0[16*i+:16]} < probability;
    assign result[16*i+:16] = (wide ? kept[i&2] : kept[i]) ? value[16*i+:16] : 16'h0;
  end
endmodule

// Rounds one float to a half.
module rounding_lane (
    input  logic        stochastic,
    input  logic        nan_on_overflow,
    input  logic [23:0] noise,
    input  logic [31:0] value,
    output logic [15:0] result,
    output logic [ 2:0] flags             // Overflow, divide by zero, invalid.
);
  localparam logic [15:0] Nan = 16'h7ECE;
  localparam logic [14:0] Largest = 15'h7BFF;

  wire [ 7:0] exponent = value[30:23];
  wire [24:0] significand = {2'b01, value[22:0]};
  // A normal half has no room for 13 bits, and a subnormal one for up to 24.
  wire [ 7:0] dropped = exponent >= 113 ? 13 : 126 - exponent;
  wire [24:0] dropped_mask = (25'd1 << dropped) - 1;
  wire [24:0] to_nearest_even = (dropped_mask >> 1) + (significand >> dropped & 1);
  wire [24:0] added = stochastic ? {1'b0, noise} & dropped_mask : to_nearest_even;
  // The hidden bit, and any carry out of it, adds to the exponent field.
  wire [ 7:0] field = exponent >= 113 ? exponent - 113 : 0;
  wire [24:0] code = {7'd0, field, 10'd0} + ((significand + added) >> dropped);

  always_comb begin
    if (exponent == 255) {result, flags} = {Nan, 2'b00, !value[22]};
    else if (exponent < 102) {result, flags} = {value[31], 15'd0, 3'b000};
    else if (code <= 25'(Largest)) {result, flags} = {value[31], code[14:0], 3'b000};
    else if (nan_on_overflow) {result, flags} = {Nan, 3'b101};
    else {result, flags} = {value[31], Largest, 3'b100};
  end
endmodule

// Rounds four floats with one draw.
module rounding (
    input  logic         planted_bug,      // Every lane takes the top of its noise from lane 0.
    input  logic         stochastic,
    input  logic         nan_on_overflow,
    input  logic [ 63:0] r0,
    input  logic [ 63:0] r1,
    input  logic [127:0] values,
    output logic [ 63:0] result,
    output logic [  2:0] flags
);
  logic [2:0] lane_flags[4];
  for (genvar i = 0; i < 4; i++) begin : lanes
    rounding_lane lane (
        .stochastic,
        .nan_on_overflow,
        .noise ({planted_bug ? r1[7:0] : r1[8*i+:8], r0[16*i+:16]}),
        .value (values[32*i+:32]),
        .result(result[16*i+:16]),
        .flags (lane_flags[i])
    );
  end
  assign flags = lane_flags[0] | lane_flags[1] | lane_flags[2] | lane_flags[3];
endmodule

// Checks the units against tilesim, and stops at the first difference.
//   +kernel=FILE.S  steps the program, and compares each cycle's draw, mask and rounding
//   +vectors=DIR    reads generator.hex, rmask.hex and rounding.hex, from `tilesim vectors`
//   +planted_bug    miswires the rounding unit
module testbench;
  import tilesim_pkg::*;

  logic planted_bug, wide, stochastic, nan_on_overflow;
  logic [2:0] flags;
  logic [16:0] probability;
  logic [63:0] drawn0, drawn1, r0, r1, masked, rounded;
  logic [127:0] state, next_state, operands;

  generator generator (.state, .next_state, .r0(drawn0), .r1(drawn1));
  rmask rmask (.wide, .probability, .r0, .value(operands[63:0]), .result(masked));
  rounding rounding (.values(operands), .result(rounded), .*);

  string place;  // Of the cycle or vector that is being checked.
  int comparisons = 0;

  function automatic void compare(string what, logic [127:0] rtl, logic [127:0] reference);
    comparisons++;
    if (rtl !== reference) $fatal(1, "%s: the %s is %0h, and tilesim has %0h", place, what, rtl, reference);
  endfunction

  // ---- Beside a running tile ----

  chandle tile;
  logic [127:0] states[6];  // The design's own, one for each worker.

  function automatic void ok(int status);
    if (status != 0) $fatal(1, "%s", tilesim_message(tile));
  endfunction

  function automatic u32 get(int worker, string name);
    u32 value;
    ok(tilesim_get(tile, worker, name, value));
    return value;
  endfunction

  // The design follows each bundle that drew. The kernel leaves such a bundle's operands alone.
  task automatic follow(int worker, string mnemonic, logic [127:0] draw);
    logic [63:0] result = {get(worker, "$a5"), get(worker, "$a4")};
    state = states[worker];
    operands = {get(worker, "$a3"), get(worker, "$a2"), get(worker, "$a1"), get(worker, "$a0")};
    probability = 17'(get(worker, "$a6"));
    {nan_on_overflow, stochastic} = 2'(get(worker, "$FP_CTL") >> 19);
    wide = mnemonic == "f32v2rmask";
    #1 {r1, r0} = {drawn1, drawn0};
    #1 compare("draw", {r1, r0}, draw);
    if (wide || mnemonic == "f16v4rmask") compare("mask", 128'(masked), 128'(result));
    if (mnemonic == "f32v4tof16") compare("rounding", 128'(rounded), 128'(result));
    states[worker] = next_state;
  endtask

  task automatic run_kernel(string path);
    u64 cycle, low, high;
    u32 address;
    int worker, kind, bytes;
    string text, source, name;

    tile = tilesim_create();
    ok(tilesim_load_file(tile, path));
    ok(tilesim_label(tile, "main", address));
    ok(tilesim_start(tile, address, 0));
    for (int i = 0; i < 6; i++) begin
      states[i] = {2{64'h9E3779B97F4A7C15}} * (128'(i) + 1);
      ok(tilesim_set_generator(tile, i, states[i][63:0], states[i][127:64]));
    end

    while (tilesim_is_running(tile) != 0) begin
      cycle = tilesim_cycle(tile);
      ok(tilesim_step(tile, worker));
      for (int i = 0; i < tilesim_effect_count(tile); i++) begin
        ok(tilesim_effect(tile, i, kind, name, address, bytes, low, high));
        if (kind == EFFECT_FAULT) $fatal(1, "%s", tilesim_fault(tile));
        if (kind == EFFECT_DRAW) begin
          tilesim_issued(tile, worker, address, text, source);
          place = $sformatf("cycle %0d, worker %0d, %s `%s`", cycle, worker, source, text);
          follow(worker, text.substr(0, 9), {high, low});
        end
      end
    end
    $display("%0d cycles agree, in %0d comparisons", tilesim_cycle(tile), comparisons);
    tilesim_destroy(tile);
  endtask

  // ---- From files of vectors ----

  localparam int MostVectors = 1 << 15;
  logic [383:0] vectors[MostVectors];

  // Returns how many the file has. No vector is all ones.
  function automatic int read_vectors(string path);
    int count = 0;
    foreach (vectors[i]) vectors[i] = '1;
    $readmemh(path, vectors);
    while (count < MostVectors && vectors[count] != '1) count++;
    if (count == 0) $fatal(1, "%s has no vectors", path);
    $display("%s has %0d vectors", path, count);
    return count;
  endfunction

  task automatic run_vectors(string directory);
    logic [127:0] expected_draw, expected_state;
    logic [63:0] expected;
    logic [3:0] mode, expected_flags;
    logic [19:0] wide_probability;
    int count;

    count = read_vectors({directory, "/generator.hex"});
    for (int i = 0; i < count; i++) begin
      place = $sformatf("generator vector %0d", i);
      {state, expected_draw, expected_state} = vectors[i];
      #1 compare("draw", {drawn1, drawn0}, expected_draw);
      compare("next state", next_state, expected_state);
    end

    count = read_vectors({directory, "/rmask.hex"});
    for (int i = 0; i < count; i++) begin
      place = $sformatf("rmask vector %0d", i);
      {mode, wide_probability, r0, operands[63:0], expected} = 216'(vectors[i]);
      {wide, probability} = {mode[0], wide_probability[16:0]};
      #1 compare("mask", 128'(masked), 128'(expected));
    end

    count = read_vectors({directory, "/rounding.hex"});
    for (int i = 0; i < count; i++) begin
      place = $sformatf("rounding vector %0d", i);
      {mode, r1, r0, operands, expected, expected_flags} = 328'(vectors[i]);
      {nan_on_overflow, stochastic} = mode[1:0];
      #1 compare("rounding", 128'(rounded), 128'(expected));
      compare("flags", 128'(flags), 128'(expected_flags));
    end
    $display("all the vectors agree");
  endtask

  initial begin
    string path;
    planted_bug = $test$plusargs("planted_bug") != 0;
    if ($value$plusargs("kernel=%s", path)) run_kernel(path);
    if ($value$plusargs("vectors=%s", path)) run_vectors(path);
    $finish;
  end
endmodule

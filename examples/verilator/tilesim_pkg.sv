// tilesim/tilesim.h, for SystemVerilog. The comments there apply.
package tilesim_pkg;
  localparam int SUPERVISOR = -1, NO_CONTEXT = -2;
  localparam int STOCHASTIC = 1, NAN_ON_OVERFLOW = 2;
  typedef enum int {
    EFFECT_REGISTER, EFFECT_FLAGS, EFFECT_LOAD, EFFECT_STORE, EFFECT_DRAW, EFFECT_GENERATOR,
    EFFECT_FAULT
  } effect_kind;

  typedef int unsigned u32;
  typedef longint unsigned u64;

  import "DPI-C" function chandle tilesim_create();
  import "DPI-C" function void tilesim_destroy(chandle tile);
  import "DPI-C" function string tilesim_message(chandle tile);
  import "DPI-C" function int tilesim_configure(chandle tile, string key, string value);
  import "DPI-C" function int tilesim_load(chandle tile, string name, string text);
  import "DPI-C" function int tilesim_load_file(chandle tile, string path);
  import "DPI-C" function int tilesim_label(chandle tile, string name, output u32 address);
  import "DPI-C" function int tilesim_start(chandle tile, u32 entry, u32 argument);

  import "DPI-C" function int tilesim_step(chandle tile, output int issuer);
  import "DPI-C" function int tilesim_step_context(chandle tile, int issuer);
  import "DPI-C" function int tilesim_run(chandle tile, u64 cycles);
  import "DPI-C" function int tilesim_is_running(chandle tile);
  import "DPI-C" function int tilesim_is_active(chandle tile, int owner);
  import "DPI-C" function u64 tilesim_cycle(chandle tile);
  import "DPI-C" function string tilesim_fault(chandle tile);
  import "DPI-C" function int tilesim_inject_draw(chandle tile, int worker, u64 r0, u64 r1);

  import "DPI-C" function void tilesim_issued(
      chandle tile, output int issuer, output u32 pc, output string text, output string source);
  import "DPI-C" function int tilesim_effect_count(chandle tile);
  import "DPI-C" function int tilesim_effect(
      chandle tile, int index, output int kind, output string name, output u32 where,
      output int bytes, output u64 low, output u64 high);

  import "DPI-C" function string tilesim_register_name(chandle tile, int owner, int index);
  import "DPI-C" function int tilesim_get(chandle tile, int owner, string name, output u32 value);
  import "DPI-C" function int tilesim_set(chandle tile, int owner, string name, u32 value);
  import "DPI-C" function int tilesim_get_generator(
      chandle tile, int worker, output u64 s0, output u64 s1);
  import "DPI-C" function int tilesim_set_generator(chandle tile, int worker, u64 s0, u64 s1);
  // Up to 8 bytes at a time.
  import "DPI-C" function int tilesim_read(chandle tile, u32 address, inout u64 data, input u32 bytes);
  import "DPI-C" function int tilesim_write(chandle tile, u32 address, inout u64 data, input u32 bytes);
  import "DPI-C" function int tilesim_save(chandle tile, output chandle snapshot);
  import "DPI-C" function int tilesim_restore(chandle tile, chandle snapshot);
  import "DPI-C" function void tilesim_destroy_snapshot(chandle snapshot);

  import "DPI-C" function void tilesim_draw(
      chandle tile, u64 s0, u64 s1, output u64 r0, output u64 r1, output u64 next_s0,
      output u64 next_s1);
  import "DPI-C" function u64 tilesim_rmask16(chandle tile, u64 value, u32 probability, u64 r0);
  import "DPI-C" function u64 tilesim_rmask32(chandle tile, u64 value, u32 probability, u64 r0);
  import "DPI-C" function u32 tilesim_noise(u64 r0, u64 r1, int lane);
  import "DPI-C" function shortint unsigned tilesim_round(
      chandle tile, u32 value, u32 noise, int mode, output u32 flags);
endpackage

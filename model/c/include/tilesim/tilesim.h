/* One simulated tile, stepped from C99, and the pure functions of its random units.
 *
 * Link libtilesim.so, which is tilesim::c to CMake. It has no global state and needs no SystemC.
 * Any number of tiles may be in use, each by one thread at a time. Arguments are only numbers,
 * strings and pointers to them, so SystemVerilog can import these functions through DPI-C.
 *
 * A function that can fail returns a status, and then changes nothing. A pointer for a result may
 * be NULL. A string that is given back lasts until the next call that takes the same tile. */
#ifndef TILESIM_TILESIM_H
#define TILESIM_TILESIM_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tilesim_tile tilesim_tile;
typedef struct tilesim_snapshot tilesim_snapshot;

enum tilesim_status {
  TILESIM_OK = 0,
  TILESIM_ERROR_USAGE = 1,    /* A bad argument, or a call that is out of place. */
  TILESIM_ERROR_ASSEMBLY = 2, /* The message starts with the file and line. */
  TILESIM_ERROR_MEMORY = 3    /* The host has run out. */
};

/* A context is a worker's number, or one of these. */
enum { TILESIM_SUPERVISOR = -1, TILESIM_NO_CONTEXT = -2 };

/* ---- Setting up ---- */

/* A tile of the Mk2, with all its state zero. NULL if the host has no room for it. */
tilesim_tile* tilesim_create(void);
void tilesim_destroy(tilesim_tile* tile);

/* Why the last call that failed did so. */
const char* tilesim_message(const tilesim_tile* tile);

/* Changes a parameter that `tilesim info target` lists, such as "rounding.bits" to "8". This resets
 * the tile, so it must come before any load. */
int tilesim_configure(tilesim_tile* tile, const char* key, const char* value);

/* Assembles a program and writes its data. `.include` looks beside the file, or beside `name`.
 * There is no C preprocessor, but the output of one is accepted. */
int tilesim_load(tilesim_tile* tile, const char* name, const char* text);
int tilesim_load_file(tilesim_tile* tile, const char* path);
int tilesim_label(tilesim_tile* tile, const char* name, uint32_t* address);

/* The supervisor will run from `entry`, with `argument` in $m0, until it executes `sync 3` or the
 * tile halts on a fault. Time and state carry over from one run to the next. */
int tilesim_start(tilesim_tile* tile, uint32_t entry, uint32_t argument);

/* ---- Stepping ---- */

/* Takes one cycle, and gives the context that issued in it, or TILESIM_NO_CONTEXT. A fault is one
 * of the effects, and not a failure of the call. */
int tilesim_step(tilesim_tile* tile, int* context);
/* Issues that context's next bundle now, whoever's turn it is. This follows a design that has
 * another timing, so the count of cycles is no longer the chip's. */
int tilesim_step_context(tilesim_tile* tile, int context);
/* Takes that many cycles, or fewer if the run ends. */
int tilesim_run(tilesim_tile* tile, uint64_t cycles);

int tilesim_is_running(const tilesim_tile* tile);
/* Whether the context has been launched and has not exited. */
int tilesim_is_active(const tilesim_tile* tile, int context);
/* The cycle that comes next. After a fault, that of the fault. */
uint64_t tilesim_cycle(const tilesim_tile* tile);
/* The place and cause of the fault that ended the last run, or "" if none did. */
const char* tilesim_fault(tilesim_tile* tile);

/* The worker's next draw gives these bits. Its generator advances all the same. */
int tilesim_inject_draw(tilesim_tile* tile, int worker, uint64_t r0, uint64_t r1);

/* ---- What the last cycle did ---- */

/* The context, and the bundle's address, text and "file:line". The strings are empty if none
 * issued. */
void tilesim_issued(tilesim_tile* tile, int* context, uint32_t* pc, const char** text,
                    const char** source);

/*                              name           where        low and high                     */
enum tilesim_effect_kind {
  TILESIM_EFFECT_REGISTER,  /*  "$m3"          see below    The value written                */
  TILESIM_EFFECT_FLAGS,     /*  "$FP_STS"                   Its value, once flags are raised */
  TILESIM_EFFECT_LOAD,      /*  "ld32"         The address  The data                         */
  TILESIM_EFFECT_STORE,     /*  "st64"         The address  The data                         */
  TILESIM_EFFECT_DRAW,      /*  "draw"                      r0 and r1                        */
  TILESIM_EFFECT_GENERATOR, /*  "prng"                      s0 and s1, after a write to them */
  TILESIM_EFFECT_FAULT      /*  "INVALID_ADDR"              The address or operand at fault  */
};

/* For a register, `where` is 0-15 for $m, 16-31 for $a, 32-63 for the accumulators, and above that
 * for the rest. `bytes` is the size of the value. A write that the chip drops is no effect. */
int tilesim_effect_count(const tilesim_tile* tile);
int tilesim_effect(tilesim_tile* tile, int index, int* kind, const char** name, uint32_t* where,
                   int* bytes, uint64_t* low, uint64_t* high);

/* ---- State ---- */

/* The names of a context's 32-bit registers, from index 0 on, and then "". Among them are $PC, the
 * accumulators, the tile's weights $CWEI[0] to $CWEI[127], the CSRs and the generator's four
 * words. */
const char* tilesim_register_name(const tilesim_tile* tile, int context, int index);
int tilesim_get(tilesim_tile* tile, int context, const char* name, uint32_t* value);
int tilesim_set(tilesim_tile* tile, int context, const char* name, uint32_t value);

int tilesim_get_generator(tilesim_tile* tile, int worker, uint64_t* s0, uint64_t* s1);
int tilesim_set_generator(tilesim_tile* tile, int worker, uint64_t s0, uint64_t s1);

/* Memory is little-endian, and starts at 0x4C000. Any alignment will do. */
int tilesim_read(tilesim_tile* tile, uint32_t address, void* data, uint32_t bytes);
int tilesim_write(tilesim_tile* tile, uint32_t address, const void* data, uint32_t bytes);

/* A snapshot has all the state, the time and the program. It outlives its tile, and any tile with
 * the same parameters can be restored from it. */
int tilesim_save(tilesim_tile* tile, tilesim_snapshot** snapshot);
int tilesim_restore(tilesim_tile* tile, const tilesim_snapshot* snapshot);
void tilesim_destroy_snapshot(tilesim_snapshot* snapshot);

/* ---- The units, as pure functions ----
 * They follow the parameters of `design`, which they do not change. NULL stands for the Mk2. */

/* One draw from the state s0, s1: its two outputs, and the state after it. */
void tilesim_draw(const tilesim_tile* design, uint64_t s0, uint64_t s1, uint64_t* r0, uint64_t* r1,
                  uint64_t* next_s0, uint64_t* next_s1);

/* The results of f16v4rmask and f32v2rmask. The probability is in 65,536ths, and has 17 bits. */
uint64_t tilesim_rmask16(const tilesim_tile* design, uint64_t value, uint32_t probability,
                         uint64_t r0);
uint64_t tilesim_rmask32(const tilesim_tile* design, uint64_t value, uint32_t probability,
                         uint64_t r0);

/* The 24 bits of a draw that round lane 0, 1, 2 or 3. */
uint32_t tilesim_noise(uint64_t r0, uint64_t r1, int lane);

/* Bits of `mode` and of `flags`. */
enum { TILESIM_STOCHASTIC = 1, TILESIM_NAN_ON_OVERFLOW = 2 };
enum { TILESIM_INVALID = 1, TILESIM_DIVIDE_BY_ZERO = 2, TILESIM_OVERFLOW = 4 };

/* From the bits of a float to those of a half. Rounding to nearest ignores the noise. */
uint16_t tilesim_round(const tilesim_tile* design, uint32_t value, uint32_t noise, int mode,
                       uint32_t* flags);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, readability-identifier-naming) */
#endif

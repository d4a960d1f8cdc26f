/* The C interface, from strict C99. */

#include <stdio.h>
#include <string.h>

#include "tilesim/tilesim.h"

enum { kData = 0x80000 };

static int failures = 0;

static void check(int holds, const char* text, int line) {
  if (!holds) printf("line %d: %s\n", line, text);
  failures += !holds;
}

#define CHECK(condition) check(condition, #condition, __LINE__)
#define OK(call) CHECK((call) == TILESIM_OK)
#define REFUSED(call, words) \
  CHECK((call) == TILESIM_ERROR_USAGE && strstr(tilesim_message(tile), words) != NULL)

/* Worker 0 is about to run the text. */
static tilesim_tile* startWorker(const char* text) {
  char program[256];
  uint32_t entry = 0;
  tilesim_tile* tile = tilesim_create();
  sprintf(program,
          ".supervisor\nmain: setzi $m1, w; run $m1, $m0, 0; sync 2; sync 3\n.worker\nw: %s", text);
  OK(tilesim_load(tile, "test.S", program));
  OK(tilesim_label(tile, "main", &entry));
  OK(tilesim_start(tile, entry, kData - 0x4C000)); /* `run` takes an offset into memory. */
  OK(tilesim_step_context(tile, TILESIM_SUPERVISOR));
  OK(tilesim_step_context(tile, TILESIM_SUPERVISOR));
  return tile;
}

static int hasEffect(tilesim_tile* tile, int kind, const char* name, uint32_t where, uint64_t low) {
  int found = 0;
  for (int i = 0; i < tilesim_effect_count(tile); ++i) {
    int itsKind = 0;
    const char* itsName = NULL;
    uint32_t itsWhere = 0;
    uint64_t itsLow = 0;
    OK(tilesim_effect(tile, i, &itsKind, &itsName, &itsWhere, NULL, &itsLow, NULL));
    found |= itsKind == kind && strcmp(itsName, name) == 0 && itsWhere == where && itsLow == low;
  }
  return found;
}

static void effects(void) {
  tilesim_tile* tile = startWorker(
      "lds8 $m2, $mvertex_base, $mzero, 1; urand32 $a0; f32div $a1, $a0, $azero;"
      "uput $PRNG_0_0, $a0; st32 $a1, $mzero, $mzero, 1");
  const char* source = NULL;
  int context = 0;
  OK(tilesim_write(tile, kData, "\x11\xF2\x33", 3));
  OK(tilesim_inject_draw(tile, 0, 0x3F800000, 0));

  OK(tilesim_step_context(tile, 0));
  CHECK(hasEffect(tile, TILESIM_EFFECT_LOAD, "ld8", kData + 1, 0xF2));
  CHECK(hasEffect(tile, TILESIM_EFFECT_REGISTER, "$m2", 2, 0xFFFFFFF2));
  OK(tilesim_step_context(tile, 0));
  CHECK(hasEffect(tile, TILESIM_EFFECT_DRAW, "draw", 0, 0x3F800000));
  OK(tilesim_step_context(tile, 0));
  CHECK(hasEffect(tile, TILESIM_EFFECT_FLAGS, "$FP_STS", 64, TILESIM_DIVIDE_BY_ZERO));
  OK(tilesim_step_context(tile, 0));
  CHECK(hasEffect(tile, TILESIM_EFFECT_GENERATOR, "prng", 0, 0x3F800000));
  CHECK(strcmp(tilesim_fault(tile), "") == 0);

  OK(tilesim_run(tile, 1000));
  CHECK(hasEffect(tile, TILESIM_EFFECT_FAULT, "INVALID_ADDR", 0, 4));
  tilesim_issued(tile, &context, NULL, NULL, &source);
  CHECK(context == 0 && strcmp(source, "test.S:4") == 0);
  CHECK(strstr(tilesim_fault(tile), "0x4 is not mapped") != NULL && !tilesim_is_running(tile));
  REFUSED(tilesim_step(tile, NULL), "halted");
  tilesim_destroy(tile);
}

/* A register either refuses a write, or changes, and a snapshot brings it back. */
static void state(void) {
  tilesim_tile* tile = startWorker("setzi $m0, 1; exitz $mzero");
  tilesim_snapshot* snapshot = NULL;
  uint32_t value = 0;
  int written = 0;
  OK(tilesim_save(tile, &snapshot));
  for (int context = TILESIM_SUPERVISOR; context <= 0; ++context) {
    const char* name = NULL;
    for (int i = 0; *(name = tilesim_register_name(tile, context, i)) != '\0'; ++i) {
      uint32_t before = 0;
      OK(tilesim_get(tile, context, name, &before));
      const int isTaken = tilesim_set(tile, context, name, before ^ 1) == TILESIM_OK;
      OK(tilesim_get(tile, context, name, &value));
      check(value == (isTaken ? before ^ 1 : before), name, __LINE__);
      OK(tilesim_restore(tile, snapshot));
      OK(tilesim_get(tile, context, name, &value));
      check(value == before, name, __LINE__);
      written += isTaken;
    }
  }
  CHECK(written > 80);

  OK(tilesim_get(tile, 0, "pc", &value));
  OK(tilesim_set(tile, 0, "$PC", value + 4));
  OK(tilesim_step_context(tile, 0));
  CHECK(!tilesim_is_active(tile, 0));
  tilesim_destroy(tile);

  tile = tilesim_create();
  OK(tilesim_restore(tile, snapshot));
  tilesim_destroy_snapshot(snapshot);
  OK(tilesim_run(tile, 1000));
  OK(tilesim_get(tile, 0, "$m0", &value));
  CHECK(value == 1);
  tilesim_destroy(tile);
}

static void pureFunctions(void) {
  tilesim_tile* design = tilesim_create();
  uint64_t r0 = 0;
  uint32_t flags = 0;
  tilesim_draw(NULL, 3, 5, &r0, NULL, NULL, NULL);
  CHECK(r0 == ((3 ^ 5) ^ (2 | 4)));
  CHECK(tilesim_rmask16(NULL, ~0ULL, 0x8000, 0x80007FFF80000000) == 0x0000FFFF0000FFFF);
  CHECK(tilesim_rmask32(NULL, ~0ULL, 0x8000, 0x00008000FFFF0000) == 0x00000000FFFFFFFF);
  CHECK(tilesim_noise(0x4444333322221111, 0xDDCCBBAA, 2) == 0xCC3333);
  CHECK(tilesim_round(NULL, 0x3F800001, 0x1FFF, TILESIM_STOCHASTIC, NULL) == 0x3C01);
  CHECK(tilesim_round(NULL, 0x33000000, 0x800000, TILESIM_STOCHASTIC, NULL) == 1);
  CHECK(tilesim_round(NULL, 0x47800000, 0, 0, &flags) == 0x7BFF && flags == TILESIM_OVERFLOW);

  OK(tilesim_configure(design, "generator.kind", "xoroshiro128+"));
  OK(tilesim_configure(design, "rounding.bits", "8"));
  tilesim_draw(design, 3, 5, &r0, NULL, NULL, NULL);
  CHECK(r0 == 3 + 5);
  CHECK(tilesim_round(design, 0x3F800001, 0x1FFF, TILESIM_STOCHASTIC, NULL) == 0x3C00);
  tilesim_destroy(design);
}

static void errors(void) {
  tilesim_tile* tile = tilesim_create();
  char byte = 0;
  CHECK(tilesim_step(NULL, NULL) == TILESIM_ERROR_USAGE);
  REFUSED(tilesim_configure(tile, "workers", "9"), "workers");
  REFUSED(tilesim_configure(tile, "workers", "2x"), "decimal");
  REFUSED(tilesim_configure(tile, "rounding.scheme", "up"), "half-step");
  REFUSED(tilesim_start(tile, 0, 0), "loaded");
  REFUSED(tilesim_load(tile, "a.S", NULL), "NULL");
  REFUSED(tilesim_load_file(tile, "."), "cannot read");
  CHECK(tilesim_load(tile, "a.S", "nop\nfrob") == TILESIM_ERROR_ASSEMBLY);
  CHECK(strncmp(tilesim_message(tile), "a.S:2", 5) == 0);
  CHECK(tilesim_load(tile, "a.S", "\xEF\xBB\xBF#if 0\r\nnop\r\n#endif") == TILESIM_ERROR_ASSEMBLY);
  CHECK(strstr(tilesim_message(tile), "cpp") != NULL);
  OK(tilesim_load(tile, "a.S", "nop"));
  REFUSED(tilesim_configure(tile, "workers", "2"), "before");
  REFUSED(tilesim_label(tile, "main", NULL), "no label");
  REFUSED(tilesim_get(tile, 6, "$m0", NULL), "no context 6");
  REFUSED(tilesim_get(tile, TILESIM_SUPERVISOR, "$a0", NULL), "no 32-bit register");
  REFUSED(tilesim_set(tile, 0, "$mzero", 1), "read-only");
  REFUSED(tilesim_inject_draw(tile, TILESIM_SUPERVISOR, 0, 0), "only a worker");
  REFUSED(tilesim_read(tile, 0, &byte, 1), "memory");
  REFUSED(tilesim_effect(tile, 0, NULL, NULL, NULL, NULL, NULL, NULL), "no effect");
  tilesim_destroy(tile);
}

int main(void) {
  effects();
  state();
  pureFunctions();
  errors();
  return failures != 0;
}

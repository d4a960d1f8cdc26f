#include "sim/graph/test_codelets.hpp"

#include <algorithm>

namespace tilesim::test {

Codelet xorCodelet(Type type, unsigned alignment, Access out) {
  const char* const text = R"(
start:
  ld32     $m0, $mvertex_base, FIELD_in / 4
  ld32     $m1, $mvertex_base, FIELD_out / 4
  ld32     $m2, $mvertex_base, FIELD_out / 4 + 1
nextSpan:
  brz      $m2, done
  add      $m2, $m2, -1
  ld32step $m3, $mzero, $m0+=, 2
  ld32step $m4, $mzero, $m1+=, 1
  ld32step $m5, $mzero, $m1+=, 1
  mul      $m5, $m5, SIZE
  or       $m6, $m3, $m4
  and      $m6, $m6, ALIGNMENT - 1
  brnz     $m6, misaligned
  ldz8     $m6, $m3, $m5, READ_AHEAD - 1
nextByte:
  brz      $m5, nextSpan
  add      $m5, $m5, -1
  andc     $m8, $m4, 3
  ld32     $m9, $m8, 0
  shl      $m10, $m4, 3
  ldz8step $m7, $mzero, $m4+=, 1
  ldz8step $m6, $mzero, $m3+=, 1
.if REPLACE
  xor      $m6, $m6, $m7
.endif
  ldz8     $m7, $mvertex_base, FIELD_key
  xor      $m6, $m6, $m7
  shl      $m6, $m6, $m10
  xor      $m9, $m9, $m6
  st32     $m9, $m8, 0
  bri      nextByte
misaligned:
  ld32     $m0, $mzero, 0
done:
  exitz    $mzero
)";
  const SymbolTable symbols = {{"SIZE", sizeOf(type)},
                               {"ALIGNMENT", std::max(alignment, sizeOf(type))},
                               {"READ_AHEAD", kReadAheadBytes},
                               {"REPLACE", out == Access::Output}};
  return {"Xor",
          VertexKind::Vertex,
          {"xor.S", text, symbols},
          "start",
          {field::scalar("key", Type::UInt8),
           field::input("in", type, Layout::SpanList, alignment),
           {"out", TensorField{out, type, Layout::SpanList, alignment}}}};
}

Codelet signCodelet() {
  const char* const text = R"(
start:
  get      $m0, $WSR
  and      $m0, $m0, 7
  ld32     $m1, $mvertex_base, FIELD_base / 4
  ld32     $m1, $m1, 0
  st32     $m0, $mworker_base, 0
  st32     $m1, $mworker_base, SCRATCH / 4 - 1
  ld32     $m2, $mworker_base, 0
  ld32     $m1, $mworker_base, SCRATCH / 4 - 1
  add      $m1, $m1, $m2
  ld32     $m2, $mvertex_base, FIELD_out / 4
  mul      $m3, $m0, 12
  add      $m2, $m2, $m3
  setzi    $m3, FIELD_shares
  ld32     $m3, $mvertex_base, $m3, $m0
.align 8
  { rpt $m3, 2; fnop }
  { st32step $m1, $mzero, $m2+=, 1; fnop }
  { st32step $m1, $mzero, $m2+=, 1; fnop }
  { st32step $m1, $mzero, $m2+=, 3 * CTXT_WORKERS - 2; fnop }
  shr      $m3, $m3, SHARE_LEFTOVER_SHIFT
  rpt      $m3, 0
  { st32step $m1, $mzero, $m2+=, 1; fnop }
  exitz    $mzero
)";
  return {"Sign",
          VertexKind::MultiVertex,
          {"sign.S", text, {{"SCRATCH", kWorkerScratchBytes}}},
          "start",
          {field::input("base", Type::UInt32, Layout::Pointer, 4),
           field::output("out", Type::UInt32), field::shares("shares", "out", 3)}};
}

Codelet tallyCodelet() {
  const char* const text = R"(
.supervisor
start:
  add      $sp, $sp, -STACK
  st32     $lr, $sp, 0
  st32     $m0, $sp, STACK / 4 - 1
  setzi    $m1, worker
  setzi    $m2, MEMORY_BASE
  sub      $m0, $m0, $m2
  run      $m1, $m0, 0
  sync     2
  ld32     $lr, $sp, 0
.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 11
  setzi    $m\n, 1
.endr
  br       $lr
.worker
worker:
  ld32     $m0, $mvertex_base, FIELD_total / 4
  ld32     $m1, $m0, 0
  lds16    $m2, $mvertex_base, FIELD_step / 2
  lds16    $m3, $mvertex_base, FIELD_step / 2 + 1
  add      $m1, $m1, $m2
  add      $m1, $m1, $m3
  st32     $m1, $m0, 0
  exitz    $mzero
)";
  return {"Tally",
          VertexKind::SupervisorVertex,
          {"tally.S", text, {{"STACK", kSupervisorStackBytes}, {"MEMORY_BASE", kMemoryBase}}},
          "start",
          {field::scalar("step", Type::Int16, 2), field::inOut("total", Type::Int32)}};
}

Codelet streamCodelet() {
  const char* const text = R"(
.macro BEGIN flag
  ld32       $m0, $mvertex_base, FIELD_in / 4
  ld32       $m1, $mvertex_base, FIELD_out / 4
  ld32       $m2, $mvertex_base, FIELD_apart / 4
  setzi      $m3, \flag
  st32       $m3, $m2, 0
  ld64       $a0:1, $m0, 0
.endm
together:
  BEGIN 1
  ld32       $m3, $mvertex_base, FIELD_in / 4 + 1
  shl        $m3, $m3, 3
  add        $m0, $m0, $m3
  add        $m0, $m0, READ_AHEAD - 8
  tapack     $m2:3, $m0, $mzero, $m1
  ldst64pace $a2:3, $a0:1, $m2:3+=, $mzero, 0
  exitz      $mzero
inTurn:
  BEGIN 0
  st64       $a0:1, $m1, 0
  exitz      $mzero
)";
  return {"Stream",
          VertexKind::Vertex,
          {"stream.S", text, {{"READ_AHEAD", kReadAheadBytes}}},
          "together",
          {field::input("in", Type::Int64, Layout::Span), field::inOut("out", Type::Int64),
           field::output("apart", Type::UInt32)},
          Separation{"in", "out", "inTurn"}};
}

Codelet spinCodelet() {
  return {"Spin", VertexKind::Vertex, {"spin.S", "\nspin: bri spin\n", {}}, "spin", {}};
}

}  // namespace tilesim::test

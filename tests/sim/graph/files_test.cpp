// Users' own assembly files in a graph.

#include <gmock/gmock.h>

#include "support/scratch_directory.hpp"
#include "tilesim/sim/assembly_files.hpp"
#include "tilesim/sim/engine.hpp"

namespace tilesim {
namespace {

TEST(AssemblyFiles, GiveAGraphSeveralCodeletsFromOneLibrary) {
  const ScratchDirectory directory;
  std::vector<std::string> warnings;
  const AssemblyFiles files = {
      .paths = {directory.write("ops.S", R"(
#warning careful
.globl __runCodelet_Set___int, __runCodelet_Double___int
__runCodelet_Set___int:
  ld32 $m0, $mvertex_base, 0
  ld32 $m1, $mvertex_base, 1
  bri store
__runCodelet_Double___int:
  ld32 $m1, $mvertex_base, 0
  ld32 $m0, $m1, 0
  mul $m0, $m0, FACTOR
  bri store)"),
                directory.write("store.S", ".globl store\nstore: st32 $m0, $m1, 0; exitz $mzero")},
      .definitions = {"FACTOR=2"},
      .onWarning = [&](std::string_view line) { warnings.emplace_back(line); }};

  Graph graph(Target{.tiles = 2});
  const std::vector<Field> setFields = {field::scalar("value", Type::Int32),
                                        field::output("x", Type::Int32)};
  graph.addCodelet(
      loadCodelet({.kind = VertexKind::Vertex, .entry = "Set<int>", .fields = setFields}, files,
                  graph.getTarget()));
  graph.addCodelet(loadCodelet({.name = "Twice",
                                .kind = VertexKind::Vertex,
                                .entry = "Double<int>",
                                .fields = {field::inOut("x", Type::Int32)}},
                               files, graph.getTarget()));
  EXPECT_THAT(warnings, testing::Contains(testing::HasSubstr("ops.S:2")));

  const Tensor x = graph.addVariable(Type::Int32, {1}, "x");
  graph.setTileMapping(x, 0);
  const ComputeSet first = graph.addComputeSet();
  const VertexRef set = graph.addVertex(first, "Set<int>", {{"x", x}});
  graph.setInitialValue(set["value"], 21);
  graph.setTileMapping(set, 0);
  const ComputeSet second = graph.addComputeSet();
  graph.setTileMapping(graph.addVertex(second, "Twice", {{"x", x}}), 1);

  Engine engine(graph, program::Sequence{program::Execute(first), program::Execute(second)});
  engine.run();
  EXPECT_EQ(engine.readTensor<int>(x), std::vector{42});
}

TEST(AssemblyFiles, SeeTheirFieldOffsetsAndGetAQuadAlignedCopyIfTheyAsk) {
  const ScratchDirectory directory;
  const AssemblyFiles files = {{directory.write("last.S", R"(
last:
  ldz16 $m0, $mvertex_base, FIELD_in / 2
  shl $m0, $m0, 4
  ld128 $a0:3, $m0, 0
  ld32 $m0, $mvertex_base, FIELD_out / 4
  st32 $a3, $m0, 0
  exitz $mzero)")}};
  const TensorField quad = {.type = Type::Int32,
                            .layout = Layout::ScaledPointer128,
                            .alignment = kQuadBytes,
                            .ownElements = true};
  Graph graph(Target{.tiles = 1});
  graph.addCodelet(loadCodelet({.fields = {field::output("out", Type::Int32), {"in", quad}}}, files,
                               graph.getTarget()));

  const Tensor in = graph.addConstant(Type::Int32, {6}, {0, 1, 2, 3, 4, 5});
  const Tensor out = graph.addVariable(Type::Int32, {1});
  graph.setTileMapping(concat(in, out), 0);
  const ComputeSet step = graph.addComputeSet();
  graph.setTileMapping(graph.addVertex(step, "last", {{"in", in.slice(2, 6)}, {"out", out}}), 0);
  Engine engine(graph, program::Execute(step));
  engine.run();
  EXPECT_EQ(engine.readTensor<int>(out), std::vector{5});
}

}  // namespace
}  // namespace tilesim

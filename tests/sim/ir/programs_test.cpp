// The programs that the IR lowers to, used directly.

#include "sim/ir/support.hpp"
#include "tilesim/model/tile_fault.hpp"
#include "tilesim/sim/elementwise.hpp"
#include "tilesim/sim/replicas.hpp"

namespace tilesim::ir {
namespace {

class Programs : public testing::Test {
 protected:
  Tensor onTile(const Tensor& tensor, unsigned tile) {
    graph.setTileMapping(tensor, tile);
    return tensor;
  }

  Graph graph{{.tiles = 4}};
  Tensor count = onTile(graph.addVariable(Type::Int32, {1, 1}), 2);
  Tensor flag = onTile(graph.addVariable(Type::Bool, {4}), 1)[3];
  Tensor one = onTile(graph.addConstant(Type::Int32, {}, 1), 0);
};

TEST_F(Programs, ATestCostsASyncAndOneWordsExchangeHoweverTheTilesRun) {
  program::Sequence step;
  step.add(program::Copy{add(graph, count, one, step), count});
  step.add(program::Copy{less(graph, count, onTile(graph.addConstant(Type::Int32, {}, 5), 3), step),
                         flag});
  const program::Call call(program::Block{"step", step});
  const program::Sequence main = {call, program::RepeatWhileTrue{flag, {call}},
                                  program::If{flag, {call}, {call, call}}};
  for (const SimulationOptions& options :
       {SimulationOptions(), {.clocked = {TileId{1}, TileId{2}}}}) {
    Engine engine(graph, main, options);
    const RunStatistics run = engine.run();
    EXPECT_THAT(engine.readTensor<int>(count), testing::ElementsAre(7));
    EXPECT_EQ(std::ranges::count(run.steps, "step/add", &StepStatistics::name), 1);
    EXPECT_THAT(
        *std::ranges::find(run.steps, "while", &StepStatistics::name),
        testing::FieldsAre("while", Phase::Exchange, 5, 5 * (70 + 1), testing::_, testing::_));
  }
}

TEST_F(Programs, NestedCallsAreNotCopiedOut) {
  program::Call call(program::Copy{one, count});
  for (int depth = 0; depth < 100; ++depth) call = program::Call(program::If{flag, {call}, {call}});
  EXPECT_EQ(timesRun(Engine(graph, call).run(), "copy"), 1);
}

TEST_F(Programs, BadOnesAreRefused) {
  const program::CrossReplicaCopy meet{count, count};
  EXPECT_THAT([&] { Engine(graph, program::If{count}); }, failsWith("must be one bool"));
  EXPECT_THAT([&] { Engine(graph, meet).run(); }, failsWith("must be run by Replicas"));

  const program::Program some = program::If{flag, {meet}};
  Replicas replicas(graph, {&some, 1}, 2);
  replicas[1].writeTensor(flag, std::vector<std::uint8_t>{1});
  EXPECT_THAT([&] { replicas.run(); }, failsWith("took different paths"));
}

TEST_F(Programs, AFaultNamesTheLowestReplica) {
  graph.addCodelet({.name = "Trap", .source = {"trap.S", "go: trap 1"}, .entry = "go"});
  const ComputeSet trap = graph.addComputeSet("trap");
  graph.setTileMapping(graph.addVertex(trap, "Trap"), 3);
  const program::Program main = program::If{flag, {program::Execute{trap}}};
  Replicas replicas(graph, {&main, 1}, 4);
  for (const unsigned replica : {2, 3})
    replicas[replica].writeTensor(flag, std::vector<std::uint8_t>{1});
  EXPECT_THAT([&] { replicas.run(); }, testing::ThrowsMessage<TileFault>(testing::StartsWith(
                                           "replica 2: step 'trap' halted on tile 3")));
}

}  // namespace
}  // namespace tilesim::ir

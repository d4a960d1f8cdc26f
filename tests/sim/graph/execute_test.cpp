// Compute sets: launching, moving the vertices' data, allocation, and the engine's life.

#include <algorithm>
#include <array>

#include "sim/graph/support.hpp"
#include "sim/graph/test_codelets.hpp"
#include "tilesim/model/tile_fault.hpp"

namespace tilesim::test {
namespace {

using program::Execute;
using program::Repeat;
using program::Sequence;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using Bytes = std::vector<std::uint8_t>;
using Tensors = std::vector<Tensor>;

/// A graph that has the test codelets, with one compute set.
struct Bench {
  explicit Bench(const Target& target, Codelet xorVariant = xorCodelet(Type::UInt8, 1))
      : graph(target), set(graph.addComputeSet("work")) {
    graph.addCodelet(std::move(xorVariant));
    for (const auto make : {signCodelet, tallyCodelet, streamCodelet, spinCodelet}) {
      graph.addCodelet(make());
    }
  }

  VertexRef add(std::string_view codelet, unsigned tile, const std::vector<Connection>& fields) {
    const VertexRef vertex = graph.addVertex(set, codelet, fields);
    graph.setTileMapping(vertex, tile);
    return vertex;
  }

  void addXor(unsigned tile, Tensors in, Tensors out, std::size_t key) {
    const VertexRef vertex = add("Xor", tile, {});
    graph.connect(vertex["in"], std::move(in));
    graph.connect(vertex["out"], std::move(out));
    graph.setInitialValue(vertex["key"], key);
  }

  /// Returns its `apart` flag.
  Tensor addStream(unsigned tile, const Tensor& in, const Tensor& out) {
    Tensor apart = addOnTile(graph, Type::UInt32, {1}, tile);
    add("Stream", tile, {{"in", in}, {"out", out}, {"apart", apart}});
    return apart;
  }

  Engine compile() const { return {graph, Execute(set)}; }
  std::string error() const { return errorOf(graph, Execute(set)); }

  Graph graph;
  ComputeSet set;
};

/// Random vertices over random views, and a host model of every byte that they write.
void checkRandomVertices(unsigned seed) {
  Dice dice(seed);
  const Type type = dice.type();
  const std::size_t size = sizeOf(type);
  const Access access = dice.oneOf({Access::Output, Access::InOut});
  const Target target = dice.target();
  Bench bench(target, xorCodelet(type, dice.oneOf({1U, 2U, 4U, 8U}), access));
  const ModelledView from = dice.variable(bench.graph, type);
  const ModelledView to = dice.variable(bench.graph, type);
  const ModelledView source = dice.view(from, Aliases::Allowed);
  const ModelledView destination = dice.view(to, Aliases::Never);
  const Bytes input = dice.bytes(from.ids.size() * size);
  const Bytes before = dice.bytes(to.ids.size() * size);

  Bytes expected = before;
  const std::size_t count = std::min({source.ids.size(), destination.ids.size(), std::size_t{300}});
  const std::size_t longest = dice.oneOf({3, 10, 100});
  for (std::size_t done = 0; done < count;) {
    const std::size_t key = dice.below(256);
    Tensors in;
    Tensors out;
    for (std::size_t spans = dice.below(4); spans > 0; --spans) {
      const std::size_t length = std::min(count - done, dice.below(longest));
      in.push_back(source.part(done, length).tensor);
      out.push_back(destination.part(done, length).tensor);
      for (std::size_t i = done * size; i < (done + length) * size; ++i) {
        std::uint8_t& byte = expected[destination.ids[i / size] * size + i % size];
        byte = static_cast<std::uint8_t>((access == Access::InOut ? byte : 0) ^ key ^
                                         input[source.ids[i / size] * size + i % size]);
      }
      done += length;
    }
    bench.addXor(dice.tileOf(bench.graph), in, out, key);
  }
  Engine engine = bench.compile();
  engine.writeTensor(from.tensor, input);
  engine.writeTensor(to.tensor, before);
  engine.run();
  EXPECT_TRUE(engine.readTensor<std::uint8_t>(to.tensor) == expected);
  EXPECT_TRUE(engine.readTensor<std::uint8_t>(from.tensor) == input);
}

TEST(Vertices, ReadAndWriteAnyViewAndNothingElse) {
  for (unsigned seed = 0; seed < 300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    checkRandomVertices(seed);
  }
}

TEST(Vertices, DoNotRaceOnAWordThatTheyShare) {
  Bench bench(chipOf(1));
  const Tensor zero = addOnTile(bench.graph, Type::UInt8, {1}, 0);
  const Tensor out = addOnTile(bench.graph, Type::UInt8, {9, 1}, 0);
  for (std::size_t i = 0; i < 9; ++i) bench.addXor(0, {zero}, {out[i]}, 10 + i);
  Engine engine = bench.compile();
  EXPECT_THAT(stepsOf(engine.run()), ElementsAre("work compute"));
  EXPECT_THAT(engine.readTensor<std::uint8_t>(out),
              ElementsAre(10, 11, 12, 13, 14, 15, 16, 17, 18));
}

TEST(Vertices, OverlapOnTheWorkers) {
  const auto cyclesFor = [](std::size_t vertices) {
    Bench bench(chipOf(1));
    const Tensor data = addOnTile(bench.graph, Type::UInt8, {vertices, 400}, 0);
    for (std::size_t i = 0; i < vertices; ++i) bench.addXor(0, {data[i]}, {data[i]}, 1);
    return static_cast<double>(bench.compile().run().cycles(Phase::Compute));
  };
  EXPECT_NEAR(cyclesFor(6) / cyclesFor(1), 1, 0.01);
  EXPECT_NEAR(cyclesFor(7) / cyclesFor(1), 2, 0.02);
}

TEST(Vertices, GiveGrainsToTheWorkersInTurn) {
  for (const unsigned workers : {1U, 4U, 6U, 8U}) {
    constexpr unsigned kLengths = 55;
    Bench bench(chipOf(kLengths, workers));
    const Tensor base = bench.graph.addConstant(Type::UInt32, {}, 100);
    bench.graph.setTileMapping(base, 0);
    Tensors rows;
    for (unsigned length = 0; length < kLengths; ++length) {
      rows.push_back(addOnTile(bench.graph, Type::UInt32, {length + 1}, length));
      bench.add("Sign", length, {{"base", base}, {"out", rows.back().slice(0, length)}});
    }
    Engine engine = bench.compile();
    engine.run();
    for (unsigned length = 0; length < kLengths; ++length) {
      std::vector<std::uint32_t> expected(length + 1);
      for (unsigned i = 0; i < length; ++i) expected[i] = 100 + i / 3 % workers;
      ASSERT_EQ(engine.readTensor<std::uint32_t>(rows[length]), expected) << workers << " workers";
    }
  }
}

TEST(Vertices, OfAllKindsShareATile) {
  Bench bench(chipOf(1));
  const Tensor totals = addOnTile(bench.graph, Type::Int32, {2}, 0);
  const Tensor signs = addOnTile(bench.graph, Type::UInt32, {7}, 0);
  const Tensor bytes = addOnTile(bench.graph, Type::UInt8, {2, 2}, 0);
  bench.graph.setInitialValue(bench.add("Tally", 0, {{"total", totals[0]}})["step"], {7, -2});
  bench.addXor(0, {bytes[0]}, {bytes[0]}, 3);
  bench.add("Sign", 0, {{"base", signs[6]}, {"out", signs.slice(0, 6)}});
  bench.graph.setInitialValue(bench.add("Tally", 0, {{"total", totals[1]}})["step"], 4);
  bench.addXor(0, {bytes[1]}, {bytes[1]}, 5);
  for (const std::vector<TileId>& clocked : {std::vector<TileId>{}, {TileId{0}}}) {
    Engine engine(bench.graph, Execute(bench.set), {.clocked = clocked});
    engine.run();
    EXPECT_THAT(engine.readTensor<std::int32_t>(totals), ElementsAre(5, 8));
    EXPECT_THAT(engine.readTensor<std::uint32_t>(signs), ElementsAre(0, 0, 0, 1, 1, 1, 0));
    EXPECT_THAT(engine.readTensor<std::uint8_t>(bytes), ElementsAre(3, 3, 5, 5));
  }
}

TEST(Vertices, ShowTheirDataMovingAsSteps) {
  Bench bench(chipOf(2), xorCodelet(Type::UInt8, 8));
  const Tensor data = addOnTile(bench.graph, Type::UInt8, {20}, 1);
  bench.addXor(0, {data.slice(1, 6)}, {data.slice(10, 15)}, 1);
  EXPECT_THAT(stepsOf(bench.compile().run()),
              ElementsAre("work/fetch exchange", "work/gather compute", "work compute",
                          "work/store exchange", "work/scatter compute"));
}

TEST(Vertices, ShareOneMessageAndOneSyncForACommonInput) {
  const auto runOn = [](unsigned tiles) {
    Bench bench(chipOf(tiles));
    const Tensor base = addOnTile(bench.graph, Type::UInt32, {}, 0);
    const Tensor out = bench.graph.addVariable(Type::UInt32, {tiles});
    for (unsigned tile = 0; tile < tiles; ++tile) {
      bench.graph.setTileMapping(out[tile], tile);
      bench.add("Sign", tile, {{"base", base}, {"out", out[tile]}});
    }
    Engine engine = bench.compile();
    engine.writeTensor(base, std::vector{42U});
    RunStatistics statistics = engine.run();
    EXPECT_THAT(engine.readTensor<std::uint32_t>(out), Each(42));
    return statistics;
  };
  const RunStatistics fullChip = runOn(1472);
  EXPECT_THAT(stepsOf(fullChip), ElementsAre("work/fetch exchange", "work compute"));
  EXPECT_EQ(fullChip.cycles(Phase::Exchange), runOn(2).cycles(Phase::Exchange));
  EXPECT_EQ(fullChip.cycles(Phase::Sync), Target().syncCycles);
}

TEST(Vertices, RefuseTheWrongThingForAField) {
  Bench bench(chipOf(1));
  Graph& graph = bench.graph;
  const Tensor x = graph.addVariable(Type::Int32, {2});
  const VertexRef tally = bench.add("Tally", 0, {});
  const VertexRef mix = bench.add("Xor", 0, {});
  EXPECT_EQ(errorOf([&] { graph.connect(tally["total"], x.reinterpret(Type::Float)); }),
            "field 'total' of Tally takes int32, not float32");
  EXPECT_EQ(
      errorOf([&] { graph.connect(tally["total"], graph.addConstant(Type::Int32, {}, 1, "k")); }),
      "field 'total' of Tally cannot write the constant 'k'");
  EXPECT_EQ(errorOf([&] { graph.setInitialValue(tally["step"], 40000); }),
            "field 'step' of Tally: int16 cannot hold the value 40000");
  EXPECT_THAT(errorOf([&] { graph.connect(tally["step"], x); }), HasSubstr("is not a tensor"));
  EXPECT_THAT(errorOf([&] { graph.setInitialValue(tally["total"], 1); }),
              HasSubstr("not a scalar"));
  EXPECT_THAT(errorOf([&] { graph.connect(tally["total"], {x, x}); }), HasSubstr("not a list"));
  EXPECT_THAT(errorOf([&] { graph.connect(mix["in"], x); }), HasSubstr("needs rank 2"));
  EXPECT_THAT(errorOf([&] { Graph().setTileMapping(mix, 0); }), HasSubstr("does not belong"));
}

TEST(ComputeSets, MustBeComplete) {
  Bench bench(chipOf(2));
  const VertexRef vertex = bench.graph.addVertex(bench.set, "Xor");
  const Tensor rows = addOnTile(bench.graph, Type::UInt8, {2, 3}, 0);
  EXPECT_EQ(bench.error(), "in compute set 'work', vertex 0 (Xor) is not mapped to a tile");
  bench.graph.setTileMapping(vertex, 1);
  EXPECT_THAT(bench.error(), HasSubstr("vertex 0 (Xor, tile 1) has no value for field 'key'"));
  bench.graph.setInitialValue(vertex["key"], 9);
  bench.graph.connect(vertex["in"], rows);
  EXPECT_THAT(bench.error(), HasSubstr("has nothing connected to field 'out'"));
  bench.graph.connect(vertex["out"], rows);
  Engine engine = bench.compile();
  engine.run();
  EXPECT_THAT(engine.readTensor<std::uint8_t>(rows), Each(9));
}

TEST(ComputeSets, MustHaveIndependentVertices) {
  const auto errorWith = [](Interval in, Interval out, std::size_t times = 1) {
    Bench bench(chipOf(2));
    const Tensor x = addOnTile(bench.graph, Type::UInt8, {40}, 0, "x");
    bench.addXor(0, {x.slice(30, 34)}, {x.slice(0, 20).subSample(5, 0)}, 0);
    bench.addXor(1, {x.slice(in)}, Tensors(times, x.slice(out)), 0);
    return bench.error();
  };
  EXPECT_EQ(errorWith({31, 35}, {6, 10}), "(no error)");
  EXPECT_EQ(errorWith({31, 35}, {7, 11}),
            "in compute set 'work', element 10 of 'x' is written by vertex 1 (Xor, tile 1) and by "
            "vertex 0 (Xor, tile 0)");
  EXPECT_EQ(
      errorWith({13, 17}, {6, 10}),
      "in compute set 'work', element 15 of 'x' is written by vertex 0 (Xor, tile 0) and read "
      "by vertex 1 (Xor, tile 1)");
  EXPECT_THAT(errorWith({31, 35}, {6, 10}, 2), HasSubstr("again by the same vertex"));
}

TEST(Allocation, KeepsFieldsApartWhereItCan) {
  // Lengths that end at and near the edge of an element, in both regions of memory.
  for (const std::size_t length : {1, 2015, 2016, 2017, 2047, 2048, 28'660, 30'000}) {
    Bench bench(chipOf(2));
    const Tensor in = addOnTile(bench.graph, Type::Int64, {length}, 0);
    const Tensor out = addOnTile(bench.graph, Type::Int64, {4}, 0);
    const Tensor flags =
        concat(std::array{bench.addStream(0, in, out[0]), bench.addStream(1, in, out[1]),
                          bench.addStream(0, out[3], out[2])});
    Engine engine = bench.compile();
    engine.writeTensor(concat(in.slice(0, 1), out.slice(3, 4)), std::vector<std::int64_t>{-5, 6});
    engine.run();
    EXPECT_THAT(engine.readTensor<std::int64_t>(out), ElementsAre(-5, -5, 6, 6)) << length;
    EXPECT_THAT(engine.readTensor<std::uint32_t>(flags), ElementsAre(1, 1, 0)) << length;
  }
}

TEST(Allocation, UsesEveryByteOfATile) {
  const auto build = [](std::size_t length) {
    Bench bench(chipOf(2));
    const Tensor in = addOnTile(bench.graph, Type::Int64, {length}, 1, "in");
    const Tensor out = addOnTile(bench.graph, Type::Int64, {1}, 1, "out");
    const Tensor apart = bench.addStream(1, in, out);
    return std::tuple(std::move(bench), in, out, apart);
  };
  const std::uint32_t memory = Target().memoryBytes;
  const std::size_t longest = 1 + (memory - std::get<0>(build(1)).compile().bytesUsed()[1]) / 8;
  const auto [bench, in, out, apart] = build(longest);
  Engine engine = bench.compile();
  EXPECT_EQ(engine.bytesUsed()[1], memory);
  engine.writeTensor(in, std::vector<std::int64_t>(longest, 77));
  engine.run();
  EXPECT_THAT(engine.readTensor<std::int64_t>(out), ElementsAre(77));
  EXPECT_THAT(engine.readTensor<std::uint32_t>(apart), ElementsAre(0));
  EXPECT_THAT(
      std::get<0>(build(longest + 1)).error(),
      AllOf(HasSubstr("tile 1 needs at least 638984 bytes and has 638976"),
            HasSubstr("'in' (" + std::to_string(8 * (longest + 1)) + " bytes), code (16384")));
}

TEST(Allocation, GivesUpEqualAddressesToFit) {
  Graph graph(chipOf(2));
  Tensors variables;
  for (const unsigned heavy : {0U, 1U}) {
    variables.push_back(addOnTile(graph, Type::UInt8, {400'000}, heavy));
    graph.setTileMapping(variables.back()[0], 1 - heavy);
  }
  const Bytes bytes = Dice(1).bytes(800'000);
  Engine engine(graph, Sequence{});
  engine.writeTensor(concat(variables), bytes);
  EXPECT_TRUE(engine.readTensor<std::uint8_t>(concat(variables)) == bytes);
}

TEST(Allocation, SharesTemporariesBetweenSteps) {
  Bench bench(chipOf(2));
  const Tensor remote = addOnTile(bench.graph, Type::Int64, {50'000}, 0);
  const Tensor out = addOnTile(bench.graph, Type::Int64, {3}, 1);
  const Execute first(bench.set);
  bench.addStream(1, remote, out[0]);
  bench.set = bench.graph.addComputeSet("more");
  bench.addStream(1, remote.slice(1, 50'000), out[1]);
  Engine engine(bench.graph, Sequence{first, Execute(bench.set)});
  engine.writeTensor(remote.slice(0, 2), std::vector<std::int64_t>{8, 9});
  engine.run();
  EXPECT_THAT(engine.readTensor<std::int64_t>(out), ElementsAre(8, 9, 0));

  bench.addStream(1, remote, out[2]);
  EXPECT_THAT(bench.error(), AllOf(HasSubstr("tile 1 needs"),
                                   HasSubstr("a temporary copy for 'more' (400000 bytes)")));
}

TEST(Allocation, RefusesAHugeViewAtOnce) {
  Bench bench(chipOf(1));
  const Tensor data = addOnTile(bench.graph, Type::Int64, {2}, 0);
  bench.addStream(0, data.slice(0, 1).broadcast(1ULL << 39, 0), data[1]);
  EXPECT_THAT(bench.error(), HasSubstr("a temporary copy for 'work' (4398046511104 bytes)"));
}

TEST(Engine, RepeatsAndCarriesOnFromRunToRun) {
  Bench bench(chipOf(1));
  const Tensor total = addOnTile(bench.graph, Type::Int32, {}, 0);
  bench.graph.setInitialValue(bench.add("Tally", 0, {{"total", total}})["step"], {1, 0});
  const Execute once(bench.set);
  const std::vector<program::Program> programs = {
      Sequence{once, Repeat(3, Sequence{Repeat(4, once), once}), Repeat(0, once),
               Repeat(~0ULL, Execute(bench.graph.addComputeSet()))},
      once};
  Engine engine(bench.graph, programs);
  const RunStatistics statistics = engine.run();
  EXPECT_THAT(stepsOf(statistics), ElementsAre("work compute"));
  EXPECT_EQ(statistics.steps.front().count, 16);
  EXPECT_EQ(engine.run(1).cycles() * 16, statistics.cycles());
  EXPECT_EQ(errorOf([&] { engine.run(2); }), "there is no program 2: the engine has 2");
  engine.run();
  EXPECT_THAT(engine.readTensor<std::int32_t>(total), ElementsAre(33));
}

TEST(Engine, RefusesProgramsNestedTooDeeply) {
  program::Program nested = Sequence{};
  for (unsigned depth = 0; depth < 1000; ++depth) nested = Repeat(1, std::move(nested));
  EXPECT_THAT(errorOf(Graph(chipOf(1)), nested), HasSubstr("more than 1000 deep"));
}

TEST(Engine, TellsObserversWhereACodeletStarts) {
  struct Recorder : Observer {
    Interest interestIn(TileId /*tile*/) const override { return {.workers = true}; }
    void onWorker(const WorkerEvent& event) override { entries.push_back(event.entry); }
    std::vector<std::int64_t> entries;
  };
  Bench bench(chipOf(1));
  bench.addXor(0, {}, {}, 0);
  Recorder recorder;
  Engine engine = bench.compile();
  engine.attach(recorder);
  engine.run();
  EXPECT_THAT(recorder.entries, ElementsAre(engine.code().globals.at("Xor")));
  EXPECT_FALSE(engine.code().globals.contains("Sign"));
}

TEST(Engine, StopsACodeletThatNeverExits) {
  Bench bench(chipOf(3));
  const Tensor x = addOnTile(bench.graph, Type::Float, {1}, 0);
  bench.add("Spin", 2, {});
  Engine engine(bench.graph, Execute(bench.set), {.maxCycles = 5000});
  try {
    engine.run();
    FAIL() << "the run ended";
  } catch (const TileFault& fault) {
    EXPECT_EQ(fault.report().fault.cause, FaultCause::CycleLimit);
    EXPECT_EQ(fault.report().tile, TileId{2});
    EXPECT_THAT(fault.what(), AllOf(HasSubstr("work"), HasSubstr("spin.S:2")));
  }
  EXPECT_THAT(errorOf([&] { engine.readTensor<float>(x); }), HasSubstr("did not finish"));
  EXPECT_THAT(errorOf([&] { engine.run(); }), HasSubstr("did not finish"));
}

}  // namespace
}  // namespace tilesim::test

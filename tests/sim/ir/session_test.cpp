#include <random>

#include "run/job.hpp"
#include "sim/ir/support.hpp"
#include "tilesim/golden/random.hpp"
#include "verify/cases.hpp"
#include "verify/golden_run.hpp"

namespace tilesim::ir {
namespace {

using testing::Each;
using testing::ElementsAre;
using Ints = std::vector<std::int32_t>;

TEST(Collectives, JoinTheirGroups) {
  Model model(4);
  const Value x = model.input("x", {Type::Int32, {3}}, Spread::PerReplica);
  const ValueList results = {model.allReduce(x), model.allReduce(x, {2}),
                             model.allGather(x, {2, 2}), model.reduceScatter(x, {2})};
  for (const Value& result : results) model.output("y", result);
  Session session(model, smallChip());
  for (int r = 0, unit = 1; r < 4; ++r, unit *= 10)
    write(session, x, Ints{unit, 2 * unit, 3 * unit}, r);
  session.run();
  EXPECT_THAT(read<int>(session, results[0]), Each(Ints{1111, 2222, 3333}));
  EXPECT_THAT(read<int>(session, results[1]),
              ElementsAre(Ints{11, 22, 33}, Ints{11, 22, 33}, Ints{1100, 2200, 3300},
                          Ints{1100, 2200, 3300}));
  EXPECT_EQ(read<int>(session, results[2])[3], (Ints{10, 20, 30, 1000, 2000, 3000}));
  EXPECT_THAT(read<int>(session, results[3]),
              ElementsAre(Ints{11, 22}, Ints{33, 0}, Ints{1100, 2200}, Ints{3300, 0}));
}

TEST(Collectives, TakeTheLinksTimeAndWaitForTheSlowest) {
  Model model(3);
  const Value trips = model.input("trips", kCount, Spread::PerReplica);
  model.loop(trips, {}, {}, [](auto&, auto&) { return Model::Next(); });
  model.allGather(model.input("x", {Type::Float, {100}}));
  const auto runWith = [&](const Ints& counts) {
    SessionOptions options = smallChip();
    options.target.set("link.latency", 1000);
    options.target.set("link.bytes_per_cycle", 16);
    Session session(model, options);
    for (unsigned r = 0; r < 3; ++r) write(session, trips, Ints{counts[r]}, r);
    return session.run();
  };
  const RunStatistics waiting = runWith({0, 9, 2});
  const RunStatistics working = runWith({9, 9, 9});
  EXPECT_EQ(std::ranges::find(waiting.steps, "gather", &StepStatistics::name)->cycles,
            1000 + 2 * 400 / 16);
  EXPECT_EQ(waiting.cycles(), working.cycles());
  EXPECT_GT(waiting.cycles(Phase::Sync), working.cycles(Phase::Sync));
}

TEST(ControlFlow, LoopsBranchesAndCallsComputeWhatTheySay) {
  Model model(3);
  const Value n = model.input("n", kCount, Spread::PerReplica);
  const auto number = [&](int value) { return model.constant(kCount, value); };
  const Function twice = model.define("twice", {kCount}, [&](const ValueList& x) {
    model.update("add", x[0], x[0]);
    return ValueList();
  });
  // Fibonacci numbers, for n trips or until one passes 20.
  const ValueList pair = model.loop(
      n, {}, {number(1), number(0), number(-1)}, [&](const Value& index, const ValueList& v) {
        const Value next = model.apply("add", {v[0], v[1]});
        return Model::Next{{next, v[0], index}, model.apply("less", {next, number(20)})};
      });
  model.branch(
      model.apply("less", {n, number(1)}), [] { return ValueList(); },
      [&] { return model.call(twice, {pair[1]}); });
  const Value all = model.stack(pair);
  model.output("all", all);
  Session session(model, smallChip());
  for (const auto& [replica, trips] : {std::pair(0, -5), {1, 4}, {2, 99}})
    write(session, n, Ints{trips}, replica);
  session.run();
  EXPECT_THAT(read<int>(session, all), ElementsAre(Ints{1, 0, -1}, Ints{5, 6, 3}, Ints{21, 26, 6}));
}

/// (L, z), where z is drawn with the seed (L, H + i).
std::uint64_t derive(std::uint64_t base, std::uint64_t i) {
  golden::Chip chip({.tiles = 3});
  const golden::Array z = golden::uniform(chip, golden::Seed{base + (i << 32)}, {{{0, 1}}},
                                          golden::Type::Int32, -0x1p31, 0x1p31 - 1);
  return z.bits(0) << 32 | (base & UINT32_MAX);
}

std::vector<std::uint32_t> wordsFrom(std::uint64_t seed) {
  golden::Chip chip({.tiles = 3});
  const golden::Array words =
      golden::uniform(chip, golden::Seed{seed}, {{{0, 2}}}, golden::Type::Int32, 0, 1e6);
  return {static_cast<std::uint32_t>(words.bits(0)), static_cast<std::uint32_t>(words.bits(1))};
}

TEST(Seeds, AreDerivedFromTheProgramsByPassReplicaAndIteration) {
  Model model(2);
  const auto draw = [&](const Seed& seed = {}) {
    return model.generate("uniform", {Type::Int32, {2}}, {{"max", "1e6"}}, seed);
  };
  const Value first = draw();
  const Value fixed = draw(std::uint64_t{0});
  const Value looped = model.loop(std::uint64_t{3}, {}, {first},
                                  [&](auto&, auto&) { return Model::Next{{draw()}}; })[0];
  const Value called =
      model.call(model.define("f", {}, [&](auto&) { return ValueList{draw()}; }), {})[0];
  for (const Value& value : {first, fixed, looped, called}) model.output("y", value);
  Session session(model, smallChip());
  for (std::uint64_t pass = 1; pass <= 2; ++pass) {
    session.run();
    for (std::uint64_t r = 0; r < 2; ++r) {
      const std::uint64_t base = (7 + pass) << 32 | ((0xFFFF'FFFE + r + 2 * pass) & UINT32_MAX);
      // The body has used one seed, and the iteration's number is added to that.
      const std::uint64_t third = derive(derive(derive(base, 1), 1 + 0), 1 + 1);
      EXPECT_EQ(read<std::uint32_t>(session, first)[r], wordsFrom(derive(base, 0)));
      EXPECT_EQ(read<std::uint32_t>(session, fixed)[r],
                wordsFrom(derive(pass << 32 | (r + 2 * pass), 0)));
      EXPECT_EQ(read<std::uint32_t>(session, looped)[r], wordsFrom(derive(third, 0)));
      EXPECT_EQ(read<std::uint32_t>(session, called)[r], wordsFrom(derive(derive(base, 2), 0)));
    }
  }
}

TEST(RandomStates, StartFromTheSeedWithTheReplicaAddedToBothWords) {
  const Model model(3);
  const std::vector<RandomState> states = Session(model, smallChip()).randomStates();
  const auto stateFrom = [](std::uint64_t seed) {
    golden::Chip chip({.tiles = 3});
    chip.setSeed({seed});
    return chip.getHwSeeds();
  };
  std::vector<std::uint32_t> expected = stateFrom(0x7'FFFF'FFFE);
  std::ranges::copy(stateFrom(0x9'0000'0000), std::back_inserter(expected));
  EXPECT_EQ(states[2].generators, expected);
  EXPECT_THAT(states[2].seeds, ElementsAre(0, 7));
}

TEST(RandomStates, LetANewSessionContinueBitForBitInEveryMode) {
  Model model(2);
  const Value third = model.constant({Type::Float, {40}}, 1.0 / 3);
  const Value noise =
      model.apply("cast", {model.generate("normal", {Type::Float, {40}})}, {{"to", "float16"}});
  const Value y = model.stack({noise, model.apply("cast", {third}, {{"to", "float16"}})});
  model.output("y", y);
  for (const RngState mode : {RngState::Managed, RngState::Identical, RngState::Differing}) {
    Session whole(model, smallChip(mode));
    whole.run();
    const std::vector<std::byte> before = whole.read(y);
    SessionOptions otherSeed = smallChip(mode);
    otherSeed.seed = 1;
    Session resumed(model, otherSeed);
    resumed.setRandomStates(whole.randomStates());
    for (int run = 0; run < 2; ++run) {
      whole.run();
      resumed.run();
      EXPECT_EQ(resumed.read(y), whole.read(y)) << nameOf(mode);
      EXPECT_NE(resumed.read(y), before);
    }
    EXPECT_EQ(resumed.randomStates(), whole.randomStates());
  }
}

TEST(Sessions, RefuseWhatWouldMakeTheLabelsWrong) {
  Model model(2);
  const Value x = model.input("x", kCount);
  const Value hidden = model.copy(x);
  Session session(model, smallChip());
  std::vector<RandomState> states = session.randomStates();
  ++states[1].generators[0];
  EXPECT_THAT([&] { write(session, x, Ints{1}, 1); }, failsWith("'x' is broadcast"));
  EXPECT_THAT([&] { session.setRandomStates(states); }, failsWith("identical states differ"));
  EXPECT_THAT([&] { session.setRandomStates(std::span(states).first(1)); },
              failsWith("for 1 replicas"));
  EXPECT_THAT([&] { session.read(hidden); }, failsWith("not an input, a variable or an output"));
}

TEST(Models, RefuseMisuse) {
  const auto refusal = [](const std::function<void(Model&, const Value&)>& misuse) {
    return [=] {
      Model model(4);
      misuse(model, model.input("x", kHalves));
    };
  };
  EXPECT_THAT(refusal([](Model& m, auto& x) { m.assign(x, x.slice(0, 40)); }),
              failsWith("cannot be changed"));
  EXPECT_THAT(refusal([](Model& m, auto& x) { m.apply("add", {x, x.slice(0, 3)}); }),
              failsWith("does not go with"));
  EXPECT_THAT(refusal([](Model& m, auto& x) { m.apply("ad", {x, x}); }),
              failsWith("did you mean add"));
  EXPECT_THAT(refusal([](Model& m, auto& x) { m.allReduce(x, {3}); }),
              failsWith("do not divide 4"));
  EXPECT_THAT(refusal([](Model&, auto& x) { Model().copy(x); }), failsWith("not of this model"));
  EXPECT_THAT(
      refusal([](Model& m, auto& x) { m.define("f", {}, [&](auto&) { return ValueList{x}; }); }),
      failsWith("'x' belongs to 'main', and cannot be used in 'f'"));
  EXPECT_THAT(refusal([](Model& m, auto&) {
                m.loop({}, {}, {}, [](auto&, auto&) { return Model::Next(); });
              }),
              failsWith("needs trips"));
}

TEST(Placement, ALongModelReusesMemoryAndMovesOnBeforeATileIsFull) {
  Model model;
  const Value one = model.constant({Type::Int32, {}}, 1);
  Value x = model.constant({Type::Int32, {64}}, 0);
  for (int i = 0; i < 1500; ++i) x = model.apply("add", {x, one});
  model.output("x", x);
  Session session(
      model, {.target = {.tiles = 16, .memoryBytes = 48 * 1024}, .simulation = {.threads = 1}});
  session.run();
  EXPECT_THAT(read<int>(session, x)[0], Each(1500));
}

TEST(Registry, KnowsEachOperationsResultAndWhetherItDraws) {
  std::mt19937_64 random(1);
  for (const Operation& operation : operations()) {
    for (const CodeletCheck& check : operation.checks) {
      for (const bool stochastic : {false, true}) {
        const OptionValues options(operation.options, check.settings.back());
        const TensorType type{check.type, {9}};
        std::vector<golden::Array> inputs;
        std::vector types(3, type);
        types[0].type = operation.typeOfInput(0, type.type);
        while (inputs.size() < operation.inputs.size())
          inputs.push_back(toGolden(awkwardValues(types[inputs.size()].type, type.shape, random)));
        golden::Chip chip({.tiles = 1, .stochasticRounding = stochastic});
        chip.setSeed({1});
        const std::vector<std::uint32_t> before = chip.getHwSeeds();
        const golden::Array result = operation.golden(
            {chip, options, inputs, toGolden(type.type), type.shape, {{{0, 9}}}, golden::Seed{2}});
        EXPECT_EQ(operation.draws(options, type.type, stochastic), chip.getHwSeeds() != before)
            << check.codelet;
        EXPECT_EQ(toGolden(operation.result(options, types).type), result.type()) << check.codelet;
      }
    }
  }
}

TEST(Bools, AnyByteButZeroIsTrueInAnInputOrAConstant) {
  const std::vector<std::byte> bytes = {std::byte{0}, std::byte{1}, std::byte{255}, std::byte{2}};
  ir::Model model;
  const ir::Value input = model.input("b", {Type::Bool, {4}});
  ir::ValueList casts;
  for (const ir::Value& bools : {input, model.constant({Type::Bool, {4}}, bytes)}) {
    model.output("y", casts.emplace_back(model.apply("cast", {bools}, {{"to", "uint8"}})));
  }
  ir::Session session(model, {.target = {.tiles = 1}});
  session.write(input, bytes);
  session.run();
  for (const ir::Value& cast : casts) {
    EXPECT_EQ(session.read(cast), (std::vector{bytes[0], bytes[1], bytes[1], bytes[1]}));
  }
}

}  // namespace
}  // namespace tilesim::ir

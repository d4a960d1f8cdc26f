// Random models, with control flow, aliases and updates. Whatever the analysis calls equal must be
// bit-equal when simulated, and everything must match the golden model.

#include <random>

#include "sim/ir/support.hpp"
#include "verify/golden_run.hpp"

namespace tilesim::ir {
namespace {

constexpr unsigned kReplicas = 4;
constexpr std::size_t kLength = 40;

class ModelMaker {
 public:
  explicit ModelMaker(std::uint64_t seed) : random_(seed) {
    for (int i = 0; i < 6; ++i) {
      const Spread spread = i % 3 == 2 ? Spread::PerReplica : Spread::Broadcast;
      hosted.emplace_back(
          i < 3 ? model.input("x", kHalves, spread) : model.variable("v", kHalves, spread), spread);
    }
    for (int i = 0; i < 2; ++i) {
      functions_.push_back(model.define("f", {kHalves, kHalves}, [&](const ValueList& parameters) {
        Scope scope{parameters, parameters, 1, false};
        return ValueList{fill(scope, 3)};
      }));
    }
    Scope main;
    for (const auto& [value, spread] : hosted) main.values.push_back(value);
    main.writable = {main.values.begin() + 3, main.values.end()};
    fill(main, 12);
    for (const Value& value : main.values) model.output("y", value);
  }

  Model model{kReplicas};
  std::vector<std::pair<Value, Spread>> hosted;

 private:
  struct Scope {
    ValueList values;
    ValueList writable;
    unsigned depth = 0;
    bool mayMeet = true;  // Whether every replica surely gets here.
  };

  std::size_t below(std::size_t limit) { return random_() % limit; }
  Value pick(const ValueList& values) { return values[below(values.size())]; }

  /// Made of few bits, so that a difference between replicas often changes it.
  Value smallNumber(const Scope& scope) {
    const Value element = pick(scope.values).slice(3, 4);
    const Value scaled = model.apply("multiply", {element, model.constant({Type::Half, {}}, 3)});
    const Value bounded = model.apply("clamp", {scaled, model.constant({Type::Half, {}}, 0),
                                                model.constant({Type::Half, {}}, 3)});
    return model.apply("cast", {bounded}, {{"to", "int32"}});
  }

  Value flag(const Scope& scope) {
    return model.apply("less", {pick(scope.values).slice(0, 1), pick(scope.values).slice(1, 2)});
  }

  Value body(Scope scope, bool isSure) {
    ++scope.depth;
    scope.mayMeet &= isSure;
    return fill(scope, 1 + below(3));
  }

  Value loop(const Scope& scope) {
    const bool isCounted = below(2) == 0;
    const Trips trips = isCounted ? Trips(std::uint64_t{below(4)}) : Trips(smallNumber(scope));
    const bool exits = below(3) == 0;
    const auto iterate = [&](const Value& /*index*/, const ValueList& carried) {
      Scope inner = scope;
      inner.values.insert(inner.values.end(), carried.begin(), carried.end());
      const Value next = model.apply("add", {carried[0], body(inner, isCounted && !exits)});
      return Model::Next{{next, carried[0]}, exits ? std::optional(flag(inner)) : std::nullopt};
    };
    return pick(model.loop(trips, {}, {pick(scope.values), pick(scope.values)}, iterate));
  }

  /// It may share its source's memory, which later assignments to either must not show.
  Value view(const Scope& scope, const Value& x) {
    ModelData& data = ModelData::of(model);
    const std::size_t cut = 1 + below(kLength - 1);
    switch (below(4)) {
      case 0: return data.view(Transpose{{1, 0}}, {x.reshape({5, 8})}).reshape({kLength});
      case 1: return data.view(Take{0, {{cut, kLength}, {0, cut}}}, {x});
      case 2: return data.view(Expand{{4, 10}}, {x.slice(20, 30)}).reshape({kLength});
      default:
        return data.view(Concat{0}, {x.slice(0, cut), pick(scope.values).slice(cut, kLength)});
    }
  }

  Value layer(const Scope& scope, const Value& x) {
    const Value y = pick(scope.values);
    const Value rows = x.reshape({5, 8});
    switch (below(5)) {
      case 0: return model.apply("divide", {x, model.apply("sigmoid", {y})});
      case 1: return model.apply("sqrt", {model.apply("relu", {x})});
      case 2: return model.apply("where", {model.apply("less", {pick(scope.values), y}), x, y});
      case 3:
        return model
            .apply("matmul", {rows, model.apply("matmul", {y.reshape({8, 5}), rows})},
                   {{"partials", "float16"}})
            .reshape({kLength});
      default:
        return model
            .apply("minimum", {y.reshape({5, 8}), model.apply("max", {rows}, {{"axes", "0"}})})
            .reshape({kLength});
    }
  }

  Value operation(const Scope& scope) {
    Value x = pick(scope.values);
    if (below(3) == 0) return below(2) == 0 ? view(scope, x) : layer(scope, x);
    switch (below(scope.depth < 2 ? 12 : 9)) {
      case 0: return model.apply("dropout", {x}, {{"keep", "0.9"}});
      case 1: return model.apply("quantise", {x}, {{"format", "e5m2"}, {"round", "sr"}});
      case 2:
        return model.generate("log-uniform", kHalves, {{"max", "2"}},
                              model.constant({Type::Int32, {2}}, 5));
      case 3: return scope.mayMeet ? model.allReduce(x, {below(3) == 0 ? 2 : kReplicas}) : x;
      case 4: return scope.mayMeet ? model.allGather(model.reduceScatter(x)).reshape({kLength}) : x;
      case 5: {
        const std::size_t length = below(2) == 0 ? kLength : 1 + below(kLength);
        const std::size_t begin = below(kLength - length + 1);
        model.assign(pick(scope.writable).slice(begin, begin + length), x.slice(0, length));
        return x;
      }
      case 6: model.update("subtract", pick(scope.writable), x); return x;
      case 9: return loop(scope);
      case 10: {
        const auto either = [&] { return ValueList{body(scope, false)}; };
        return model.branch(flag(scope), either, either)[0];
      }
      case 11:
        if (functions_.empty()) return x;
        return model.call(functions_[below(functions_.size())],
                          {pick(scope.writable), pick(scope.writable)})[0];
      default: return model.apply("multiply", {x, pick(scope.values)});
    }
  }

  Value fill(Scope& scope, std::size_t operations) {
    for (std::size_t i = 0; i < operations; ++i) {
      scope.values.push_back(operation(scope));
      if (ModelData::of(model).arrayOf(scope.values.back()).base && below(4) == 0)
        scope.writable.push_back(scope.values.back());
      if (below(4) == 0)
        scope.writable.push_back(scope.values.emplace_back(model.copy(pick(scope.values))));
    }
    return scope.values.back();
  }

  std::mt19937_64 random_;
  std::vector<Function> functions_;
};

struct Tally {
  unsigned calledEqual = 0;
  unsigned wronglySo = 0;
  unsigned calledUnequal = 0;
};

void simulate(std::uint64_t seed, RngState mode, Tally& tally) {
  SCOPED_TRACE(seed);
  const ModelMaker maker(seed);
  SessionOptions options = smallChip(mode);
  options.passes = 2;
  Session session(maker.model, options);
  const Execution& execution = Execution::of(session);
  GoldenRun golden(execution);
  std::mt19937 random(seed);
  for (const auto& [value, spread] : maker.hosted) {
    std::vector<std::uint16_t> halves(kLength);
    for (unsigned r = 0; r < kReplicas; ++r) {
      const bool isOwn = spread == Spread::PerReplica;
      if (r == 0 || isOwn)
        std::ranges::generate(halves, [&] { return 0x3400 + random() % 0xA00; });  // 0.25 to 1.5
      const auto bytes = std::as_bytes(std::span(halves));
      isOwn ? session.write(value, bytes, r) : session.write(value, bytes);
      golden.write(value, std::as_bytes(std::span(halves)), r);
    }
  }
  session.run();
  golden.run();
  ASSERT_TRUE(session.randomStates() == golden.randomStates());
  for (std::size_t i = 0; i < execution.model.outputs.size(); ++i) {
    const Value& output = execution.model.outputs[i].value;
    const std::vector<std::byte> all = session.read(output);
    ASSERT_TRUE(std::ranges::equal(all, golden.read(output))) << "output " << i;
    const bool isCalledEqual = execution.equality.outputs[i];
    ++(isCalledEqual ? tally.calledEqual : tally.calledUnequal);
    tally.wronglySo +=
        isCalledEqual && !std::equal(all.begin() + 2 * kLength, all.end(), all.begin()) ? 1 : 0;
  }
}

TEST(Soundness, WhatIsCalledEqualIsBitEqualWithManagedStates) {
  Tally tally;
  for (std::uint64_t seed = 0; seed < 150 && tally.wronglySo == 0; ++seed) {
    simulate(seed, RngState::Managed, tally);
    EXPECT_EQ(tally.wronglySo, 0) << "seed " << seed;
  }
  EXPECT_GT(tally.calledEqual, 500);
  EXPECT_GT(tally.calledUnequal, 500);
}

TEST(Soundness, AndIsNotWithoutThem) {
  for (const RngState mode : {RngState::Identical, RngState::Differing}) {
    Tally tally;
    for (std::uint64_t seed = 0; seed < 40; ++seed) simulate(seed, mode, tally);
    EXPECT_GT(tally.wronglySo, 0) << nameOf(mode);
  }
}

}  // namespace
}  // namespace tilesim::ir

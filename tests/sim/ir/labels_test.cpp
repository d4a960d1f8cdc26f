#include "sim/ir/support.hpp"

namespace tilesim::ir {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Labels : public testing::Test {
 protected:
  /// An operation that draws, so that its label tells whether the value is equal at this point.
  Value probe(const std::string& name, const Value& value) {
    model.setName(name);
    Value square = model.apply("multiply", {value, value});
    model.setName("");
    return square;
  }

  Label labelOf(const std::string& name) {
    const Session session(model, smallChip());
    const auto found = std::ranges::find(session.labels(), name, &Label::name);
    return found == session.labels().end() ? throw Error("no label for " + name) : *found;
  }

  bool isEqual(const std::string& name) { return labelOf(name).identicalSeeds; }
  std::uint64_t swaps() { return timesRun(Session(model, smallChip()).run(), "/load"); }

  Model model{4};
  Value shared = model.input("shared", kHalves);
  Value own = model.input("own", kHalves, Spread::PerReplica);
  Value sharedFlag = model.input("shared flag", kFlag);
  Value ownFlag = model.input("own flag", kFlag, Spread::PerReplica);
};

TEST_F(Labels, FollowTheInputsAndSayWhy) {
  probe("constant", model.constant(kHalves, 1.5));
  probe("shared square", shared);
  probe("own square", own);
  model.setName("noise");
  model.generate("normal", kHalves);
  model.setName("seeded");
  model.generate("normal", kHalves, {}, model.constant({Type::Int32, {2}}, 7));
  EXPECT_TRUE(isEqual("constant") && isEqual("shared square") && isEqual("seeded"));
  EXPECT_THAT(labelOf("own square"),
              testing::FieldsAre("own square", "multiply", false, true, "its input 'own' differs"));
  EXPECT_THAT(labelOf("noise"),
              testing::FieldsAre("noise", "normal", false, false, "its seed differs"));
}

TEST_F(Labels, OnlyACollectiveOfAllTheReplicasMakesAValueEqual) {
  probe("sum", model.allReduce(own));
  probe("gathered", model.allGather(own));
  probe("pairs", model.allReduce(own, {2}));
  probe("gathered pairs", model.allGather(own, {2, 2}));
  probe("shared pairs", model.allReduce(shared, {2}));
  probe("scattered", model.reduceScatter(shared));
  probe("alone", model.reduceScatter(shared, {1}));
  EXPECT_TRUE(isEqual("sum") && isEqual("gathered") && isEqual("shared pairs") && isEqual("alone"));
  EXPECT_FALSE(isEqual("pairs") || isEqual("gathered pairs") || isEqual("scattered"));
}

TEST_F(Labels, AVariableMustStartEqualAndEndEqual) {
  const Value kept = model.variable("kept", kHalves);
  const Value spoilt = model.variable("spoilt", kHalves);
  const Value mended = model.variable("mended", kHalves);
  probe("per replica", model.variable("v", kHalves, Spread::PerReplica));
  probe("kept square", kept);
  probe("spoilt square", spoilt);
  probe("mended square", mended);
  model.update("add", kept, model.allReduce(own));
  model.setName("spoiling");
  model.update("add", spoilt, own);
  model.assign(mended, own);
  model.assign(mended, shared);
  EXPECT_TRUE(isEqual("kept square") && isEqual("mended square"));
  EXPECT_FALSE(isEqual("per replica") || isEqual("spoilt square") || isEqual("spoiling"));
}

TEST_F(Labels, AWriteReachesJustTheAliasesThatItOverlaps) {
  const Value whole = model.copy(shared);
  model.assign(whole.slice(0, 20), own.slice(0, 20));
  probe("overlapping", whole.reshape({4, 10}).slice(1, 3));
  probe("beside", whole.slice(20, 40));
  model.assign(whole.slice(0, 10), shared.slice(0, 10));
  probe("inside", whole.slice(2, 8));
  probe("partly", whole.slice(5, 15));
  EXPECT_TRUE(isEqual("beside") && isEqual("inside"));
  EXPECT_FALSE(isEqual("overlapping") || isEqual("partly"));
}

TEST_F(Labels, ALoopCarriesDifferencesRoundItsBackEdge) {
  const ValueList results =
      model.loop(std::uint64_t{3}, {}, {shared, shared, shared}, [&](auto&, const ValueList& v) {
        return Model::Next{{model.apply("add", {v[0], own}), v[0], probe("apart", v[2])}};
      });
  probe("b", results[1]);
  EXPECT_FALSE(isEqual("b"));
  EXPECT_TRUE(isEqual("apart"));
}

TEST_F(Labels, NothingIsEqualWhereTheControlDiffers) {
  const Value one = model.constant(kHalves, 1);
  const auto choose = [&](const Value& flag, const std::string& name) {
    return model.branch(
        flag, [&] { return ValueList{probe(name, shared)}; }, [&] { return ValueList{one}; })[0];
  };
  probe("own choice", choose(ownFlag, "in own"));
  probe("shared choice", choose(sharedFlag, "in shared"));
  const Value trips = model.input("trips", kCount, Spread::PerReplica);
  model.loop(trips, {}, {}, [&](auto&, auto&) {
    probe("in loop", shared);
    return Model::Next();
  });
  EXPECT_TRUE(isEqual("shared choice") && isEqual("in shared"));
  EXPECT_FALSE(isEqual("own choice") || isEqual("in own") || isEqual("in loop"));
  EXPECT_THAT(labelOf("in loop").reason, HasSubstr("whose condition differs"));
}

TEST_F(Labels, ACollectiveThatOnlySomeReplicasReachIsRefused) {
  const Function total = model.define(
      "f", {kHalves}, [&](const ValueList& x) { return ValueList{model.allReduce(x[0])}; });
  model.branch(ownFlag, [&] { return model.call(total, {own}); }, [&] { return ValueList{own}; });
  EXPECT_THAT([&] { Session(model, smallChip()); },
              failsWith("all-reduce' cannot run, because it is inside 'if'"));
}

TEST_F(Labels, AFunctionIsOnlyAsEqualAsAllItsCalls) {
  const auto square = [&](const std::string& name) {
    return model.define(name, {kHalves},
                        [&](const ValueList& x) { return ValueList{probe(name + " body", x[0])}; });
  };
  const Function mixed = square("mixed");
  const Function pure = square("pure");
  const Function bare = model.define(
      "bare", {}, [&](auto&) { return ValueList{probe("bare body", model.constant(kHalves, 2))}; });
  const Function spoil = model.define("spoil", {kHalves, kHalves}, [&](const ValueList& x) {
    model.assign(x[0], x[1]);
    return ValueList();
  });
  probe("result", model.call(mixed, {shared})[0]);
  model.call(mixed, {own});
  model.call(pure, {model.call(pure, {model.call(bare, {})[0]})[0]});
  const Value changed = model.copy(shared);
  model.call(spoil, {changed, own});
  probe("changed", changed);
  EXPECT_TRUE(isEqual("pure body") && isEqual("bare body"));
  EXPECT_FALSE(isEqual("mixed body") || isEqual("result") || isEqual("changed"));
  EXPECT_THAT(Session(model, smallChip()).warnings(),
              ElementsAre(HasSubstr("'parameter 0 of mixed'")));
}

TEST_F(Labels, ThereAreNoneUnlessSomethingCanDraw) {
  probe("square", own);
  SessionOptions nearest = smallChip();
  nearest.floatMode = {};
  EXPECT_THAT(Session(model, nearest).labels(), IsEmpty());
  model.apply("quantise", {own}, {{"format", "e5m2"}, {"round", "sr"}});
  EXPECT_THAT(Session(model, nearest).labels(), ElementsAre(testing::Field(&Label::draws, false),
                                                            testing::Field(&Label::draws, true)));
}

TEST_F(Labels, StatesAreSwappedOnlyBetweenUnlikeOperationsThatDraw) {
  probe("a", own);
  model.apply("exp", {shared});
  probe("b", own);
  EXPECT_EQ(swaps(), 0);
  model.loop(std::uint64_t{5}, {}, {}, [&](auto&, auto&) {
    probe("c", shared);
    return Model::Next();
  });
  probe("d", shared);
  EXPECT_EQ(swaps(), 1);
  probe("e", own);
  EXPECT_EQ(swaps(), 2);
  EXPECT_EQ(timesRun(Session(model, smallChip(RngState::Identical)).run(), "swap"), 0);
}

TEST_F(Labels, ACallThatEndsWithDifferingStatesLeavesTheIdenticalOnesAlone) {
  const Function function = model.define("f", {kHalves, kHalves}, [&](const ValueList& x) {
    const Value result = probe("equal", x[0]);
    model.loop(model.apply("cast", {x[1].slice(0, 1)}, {{"to", "int32"}}), {}, {},
               [&](auto&, auto&) {
                 probe("unequal", x[1]);
                 return Model::Next();
               });
    return ValueList{result};
  });
  const Value after = probe("after", model.call(function, {shared, own})[0]);
  model.output("after", after);
  Session session(model, smallChip());
  write(session, shared, std::vector<std::uint16_t>(40, 0x3D55));
  write(session, own, std::vector<std::uint16_t>(40, 0x4200),
        1);  // Three trips, and elsewhere none.
  session.run();
  const auto results = read<std::uint16_t>(session, after);
  EXPECT_THAT(results, testing::Each(results[0]));
}

}  // namespace
}  // namespace tilesim::ir

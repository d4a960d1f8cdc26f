// Models as PyTorch exports them, and what they are made of: views, shapes and local functions.

#include "sim/onnx/model_files.hpp"

namespace tilesim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Exports : public ModelFiles {
 protected:
  static std::string list(const std::string& name, const std::string& values) {
    return node("Constant", {}, {name}, integers("value_ints", values));
  }

  /// In the domain "local". Its body and `rest` are in protobuf's text format.
  static std::string function(const std::string& name, const std::string& rest) {
    return fmt::format("functions {{domain: 'local' name: '{}' {}}}", name, rest);
  }
};

// pytorch/export.py made these files.
TEST_F(Exports, AgreeWithPyTorch) {
  shell("cp '" TILESIM_SOURCE "'/tests/sim/onnx/pytorch/* .");
  for (const std::string name : {"classifier", "multihead", "causal"}) {
    for (const std::string exporter : {"torchscript", "functions", "dynamo"}) {
      const std::string command = fmt::format(
          "run {0}_{1}.onnx --in {0}_x.npy --out y.npy --tiles 8 --verify --check", name, exporter);
      const Outcome outcome = tilesim(command);
      ASSERT_EQ(outcome.status, 0) << command << outcome.err;
      EXPECT_EQ(outcome.err, "") << command;
      EXPECT_THAT(elementsOf<float>("y.npy"),
                  testing::Pointwise(testing::FloatNear(1e-5F), elementsOf<float>(name + "_y.npy")))
          << command;
    }
  }
}

TEST_F(Exports, ShapesAndViewsTakeNoStep) {
  save(input("x", kFloat, {"n", "3"}) + list("zero", "0") + list("one", "1") + list("rest", "-1") +
       list("end", std::to_string(INT64_MIN)) + node("Shape", {"x"}, {"s"}) +
       node("Gather", {"s", "zero"}, {"n"}) + node("Mod", {"rest", "n"}, {"last"}) +
       node("Div", {"n", "n"}, {"same"}) +
       node("Concat", {"same", "rest"}, {"row"}, integer("axis", 0)) +
       node("Transpose", {"x"}, {"t"}) + node("Slice", {"t", "last", "end", "one", "rest"}, {"r"}) +
       node("Reshape", {"r", "row"}, {"y"}) + outputs({"y"}));
  directory.write("x.npy", npyBytes("<f4", "(2, 3)", bytesOf<float>({1, 2, 3, 4, 5, 6})));
  EXPECT_THAT(valuesOf("--in x.npy"), ElementsAre(Json{4, 1, 5, 2, 6, 3}));
  EXPECT_THAT(summaryOf("run m.onnx --in x.npy")["steps"], testing::IsEmpty());
}

TEST_F(Exports, AViewKeepsItsSourceAlive) {
  // Without --verify, whose guards would keep the arrays from sharing memory.
  save(input("x", kFloat, {"2", "2"}) + node("Neg", {"x"}, {"a"}) +
       node("Transpose", {"a"}, {"t"}) + node("Mul", {"x", "x"}, {"b"}) +
       node("Transpose", {"b"}, {"u"}) + node("Add", {"x", "x"}, {"c"}) +
       node("Add", {"c", "c"}, {"d"}) + node("Add", {"t", "d"}, {"y"}) + outputs({"y", "u"}));
  const Json results = summaryOf("run m.onnx --values 1,2,3,4 --tiles 1")["outputs"];
  EXPECT_EQ(results[0]["values"], Json({3, 5, 10, 12}));
  EXPECT_EQ(results[1]["values"], Json({1, 9, 4, 16}));
}

TEST_F(Exports, ALoopMayCarryAViewOfWhatItCarries) {
  const std::string body = untyped("input", {"i", "go", "a", "b"}) +
                           node("Transpose", {"a"}, {"at"}) + node("Transpose", {"b"}, {"bt"}) +
                           outputs({"go", "bt", "at"});
  save(input("x", kFloat, {"2", "2"}) + node("Neg", {"x"}, {"n"}) +
       node("Constant", {}, {"trips"}, integer("value_int", 3)) +
       node("Loop", {"trips", "", "x", "n"}, {"y", "z"}, subgraph("body", body)) +
       outputs({"y", "z"}));
  EXPECT_THAT(valuesOf("--values 1,2,3,4"), ElementsAre(Json{-1, -3, -2, -4}, Json{1, 3, 2, 4}));
}

TEST_F(Exports, ABranchOnASizeMayGiveEitherShape) {
  save(input("x", kFloat, {"n"}) + list("one", "1") + node("Shape", {"x"}, {"s"}) +
       node("Equal", {"s", "one"}, {"isOne"}) +
       node("If", {"isOne"}, {"y"},
            subgraph("then_branch", node("Squeeze", {"x"}, {"t"}) + outputs({"t"})) +
                subgraph("else_branch", outputs({"x"}))) +
       outputs({"y"}));
  EXPECT_EQ(summaryOf("run m.onnx --values 5")["outputs"][0]["shape"], Json::array());
  EXPECT_EQ(summaryOf("run m.onnx --values 5,6")["outputs"][0]["shape"], Json::array({2}));
}

TEST_F(Exports, AnEmbeddingIsLookedUpOnTheChip) {
  save(input("tokens", kInt64, {"3"}) +
       initializer("table", kFloat, "3, 2", "float", "1, 2, 3, 4, 5, 6") +
       node("Gather", {"table", "tokens"}, {"y"}) + outputs({"y"}));
  EXPECT_THAT(valuesOf("--values 2,0,-1"), ElementsAre(Json{5, 6, 1, 2, 5, 6}));
  EXPECT_THAT(summaryOf("run m.onnx --values 2,0,2")["steps"], testing::Not(testing::IsEmpty()));
}

TEST_F(Exports, HalvesAreNormalisedAsFloats) {
  // As halves, their sum and their squares would overflow.
  save(input("x", kHalf, {"4"}) + initializer("one", kHalf, "", "int32", "15360") +
       node("LayerNormalization", {"x", "one"}, {"y"}) + node("ReduceMean", {"x"}, {"mean"}) +
       node("Softmax", {"x"}, {"p"}) + outputs({"y", "mean", "p"}));
  EXPECT_THAT(valuesOf("--values 49152,16384,49152,16384 --stochastic-rounding"),
              ElementsAre(Json{1, -1, 1, -1}, Json::array({32768}), Json{0.5, 0, 0.5, 0}));
}

TEST_F(Exports, AnInfiniteMaskWorksOnHalves) {
  const std::string masked = input("x", kHalf, {"3"}) +
                             initializer("keep", kBool, "3", "int32", "1, 0, 1") +
                             node("Softmax", {"scores"}, {"y"});
  const std::string added = node("Add", {"x", "mask"}, {"scores"});
  const std::string infinity = initializer("low", kHalf, "", "int32", "64512");
  const std::string ofHalves = infinity + initializer("zero", kHalf, "", "int32", "0") +
                               node("Where", {"keep", "zero", "low"}, {"mask"}) + added;
  const std::string ofFloats = initializer("floats", kFloat, "3", "float", "0, -inf, 0") +
                               node("CastLike", {"floats", "x"}, {"mask"}) + added;
  const std::string chosen = infinity + node("Where", {"keep", "x", "low"}, {"scores"});
  for (const std::string& nodes : {ofHalves, ofFloats, chosen}) {
    save(nodes + masked + outputs({"y"}));
    EXPECT_THAT(valuesOf("--values -40"), ElementsAre(Json{0.5, 0, 0.5}));
    EXPECT_EQ(tilesim("run m.onnx --values 1").err.find("taken as 65504") == std::string::npos,
              nodes == chosen);
  }
}

TEST_F(Exports, AnOldSoftmaxJoinsItsLastAxes) {
  const std::string graph = input("x", kFloat, {"1", "2", "2"}) +
                            node("Softmax", {"x"}, {"y"}, integer("axis", 1)) + outputs({"y"});
  save(graph, 11);
  EXPECT_THAT(valuesOf("--values 9")[0], testing::Each(0.25));
  save(graph, 13);
  EXPECT_THAT(valuesOf("--values 9")[0], testing::Each(0.5));
}

TEST_F(Exports, FunctionsTakeAttributesLeaveInputsOutAndHaveTheirOwnOpset) {
  const std::string inner = function(
      "Total", "input: ['a', 'top'] output: 'b' attribute: 'along' opset_import {version: 11}" +
                   node("Clip", {"a", "", "top"}, {"x"}) +
                   node("ReduceSum", {"x"}, {"b"},
                        "attribute {name: 'axes' type: INTS ref_attr_name: 'along'}"));
  const std::string outer =
      function("Outer", "input: 'a' output: 'b' attribute: 'on'" +
                            node("local.Total", {"a"}, {"b"},
                                 "attribute {name: 'along' type: INTS ref_attr_name: 'on'}"));
  save(input("x", kFloat, {"2", "2"}) + initializer("two", kFloat, "", "float", "2") +
           node("local.Outer", {"x"}, {"rows"}, integers("on", "1")) +
           node("local.Outer", {"x"}, {"all"}) +
           node("local.Total", {"x", "two"}, {"held"}, "name: 'call'" + integers("along", "0")) +
           outputs({"rows", "all", "held"}),
       24, inner + outer + function("Unused", node("Conv", {"a"}, {"b"})));
  EXPECT_THAT(valuesOf("--values 1,2,3,4"), ElementsAre(Json{3, 7}, Json::array({10}), Json{3, 4}));
  EXPECT_THAT(outputOf("run m.onnx --values 1"), HasSubstr("call/b/sum"));
}

// The library is older than overloads and defaults, so they are written by their numbers.
TEST_F(Exports, FunctionsHaveOverloadsAndDefaults) {
  const std::string ports = "input: 'a' output: 'b'";
  save(
      input("x", kFloat, {}) + node("local.F", {"x"}, {"y"}) + node("local.F", {"x"}, {"z"}) +
          outputs({"y", "z"}),
      24,
      function("F", ports + node("Neg", {"a"}, {"b"})) +
          function("F",
                   ports + node("Constant", {}, {"b"},
                                "attribute {name: 'value_float' type: FLOAT ref_attr_name: 'k'}")));
  onnx::ModelProto model;
  ASSERT_TRUE(model.ParseFromString(directory.read("m.onnx")));
  onnx::AttributeProto byDefault;
  ASSERT_TRUE(
      google::protobuf::TextFormat::ParseFromString("name: 'k' type: FLOAT f: 7", &byDefault));
  model.mutable_graph()->mutable_node(1)->mutable_unknown_fields()->AddLengthDelimited(8, "second");
  model.mutable_functions(1)->mutable_unknown_fields()->AddLengthDelimited(13, "second");
  model.mutable_functions(1)->mutable_unknown_fields()->AddLengthDelimited(
      11, byDefault.SerializeAsString());
  directory.write("m.onnx", model.SerializeAsString());
  EXPECT_THAT(valuesOf("--values 3"), ElementsAre(Json::array({-3}), Json::array({7})));
}

TEST_F(Exports, AFunctionThatCannotRunIsRefused) {
  const auto expectBodyRefused = [&](const std::string& body, const std::string& cause) {
    save(input("x", kFloat, {}) + node("local.F", {"x"}, {"y"}) + outputs({"y"}), 24,
         function("F", "input: 'a' output: 'b'" + body));
    expectRefused("run m.onnx --values 1", cause);
  };
  expectBodyRefused(node("Conv", {"a"}, {"b"}), "these operators are not supported: Conv");
  expectBodyRefused(node("local.F", {"a"}, {"b"}), "nested more than 64 deep");
  expectBodyRefused(node("Neg", {"x"}, {"b"}), "local.F 'y': Neg 'b': 'x' is not an input");
}

TEST_F(Exports, EachCallIsEqualOrNotOnItsOwn) {
  save(input("w", kHalf, {"2", "32"}) + input("x", kHalf, {"2", "32"}) +
           node("local.F", {"w"}, {"shared"}) + node("local.F", {"x"}, {"own"}) +
           outputs({"shared", "own"}),
       24,
       function("F", "input: 'a' output: 'b'" + node("Transpose", {"a"}, {"t"}) +
                         node("Sqrt", {"t"}, {"b"})));
  directory.write("x.npy",
                  npyBytes("<f2", "(2, 2, 32)", bytesOf(std::vector<std::uint16_t>(128, 0x4000))));
  outputOf(
      "run m.onnx --replicas 2 --tiles 2 --values w=2 --in-per-replica x=x.npy "
      "--stochastic-rounding --verify --out shared=shared.npy --out own=own.npy");
  const auto replicasAgree = [&](const std::string& file) {
    const auto halves = elementsOf<std::uint16_t>(file);
    return std::equal(halves.begin() + 64, halves.end(), halves.begin());
  };
  EXPECT_TRUE(replicasAgree("shared.npy"));
  EXPECT_FALSE(replicasAgree("own.npy"));
}

}  // namespace
}  // namespace tilesim

#include <array>
#include <cmath>

#include "sim/onnx/model_files.hpp"

namespace tilesim {
namespace {

using testing::ElementsAre;

class Models : public ModelFiles {};

TEST_F(Models, TakeSymbolicDimensionsAndAnyNamesFromTheInputs) {
  save(input("onnx::Add.0", kFloat, {"batch", "2"}) + input("b=c", kFloat, {"batch", "1"}) +
       node("Add", {"onnx::Add.0", "b=c"}, {"y"}, "name: 'first'") + outputs({"y"}));
  directory.write("a.npy", npyBytes("<f8", "(2, 2)", bytesOf<double>({1, 2, 3, 4})));
  directory.write("b.npy", npyBytes("<f4", "(2, 1)", bytesOf<float>({10, 20})));
  EXPECT_THAT(outputOf("run m.onnx --in onnx::Add.0=a.npy --in b=c=b.npy --out y.npy"),
              testing::HasSubstr("\nfirst/add "));
  EXPECT_THAT(elementsOf<float>("y.npy"), ElementsAre(11, 12, 23, 24));
}

TEST_F(Models, AwkwardNamesStayTextInEveryOutput) {
  const Words names = {"</script><b>", "=1+1", "cast f32:e4m3[0] $end #0", R"(a"b\033[2J\n)"};
  std::string graph = input("0", kFloat, {"512"}) + outputs({"4"});
  for (std::size_t i = 0; i < names.size(); ++i) {
    graph += node("Exp", {std::to_string(i)}, {std::to_string(i + 1)}, "name: '" + names[i] + "'");
  }
  save(graph);
  const std::string table = outputOf(
      "run m.onnx --values 0 --tiles 16 --stochastic-rounding --trace t.json --trace t.vcd "
      "--trace-tiles all --report r.html");
  EXPECT_THAT(table, testing::AllOf(testing::HasSubstr("a\"b\\x1b[2J\\x0a/exp"),
                                    testing::Not(testing::HasSubstr("\033"))));
  EXPECT_THAT(directory.read("r.html"), testing::Not(testing::HasSubstr("<b>")));
  std::set<std::string> slices;
  const Json timeline = Json::parse(directory.read("t.json"));
  for (const Json& event : timeline["traceEvents"]) slices.insert(event["name"]);
  EXPECT_THAT(slices, testing::IsSupersetOf({"</script><b>/exp", "=1+1/exp", "a\"b\033[2J\n/exp"}));

  if (!isInstalled("vcd2fst")) GTEST_SKIP() << "vcd2fst is not installed";
  const Outcome copy = shell("vcd2fst t.vcd t.fst && fst2vcd t.fst");
  EXPECT_EQ(copy.err, "");
  EXPECT_THAT(copy.out,
              testing::AllOf(testing::HasSubstr("s</script><b>/exp "),
                             testing::HasSubstr(R"(scast\040f32:e4m3[0]\040$end\040#0/exp )")));
}

TEST_F(Models, AnInitializerIsADefault) {
  save(input("x", kFloat, {"2"}) + input("k", kFloat, {}) +
       "initializer {name: 'k' data_type: 1 float_data: 3}" + node("Mul", {"x", "k"}, {"y"}) +
       outputs({"y", "k"}));
  EXPECT_THAT(valuesOf("--values 1,2"), ElementsAre(Json{3, 6}, Json{3}));
  EXPECT_THAT(valuesOf("--values x=1,2 --values k=5"), ElementsAre(Json{5, 10}, Json{5}));
}

TEST_F(Models, CastToNarrowFloatsAndBack) {
  save(input("x", kFloat, {"3"}) + node("Cast", {"x"}, {"held"}, integer("to", kE4m3fn)) +
       node("Cast", {"x"}, {"free"}, integer("to", kE4m3fn) + integer("saturate", 0)) +
       node("Cast", {"x"}, {"brain"}, integer("to", kBFloat16)) +
       node("CastLike", {"held", "x"}, {"back"}) +
       node("tilesim.Quantise", {"x"}, {"up"},
            text("format", "e5m2") + text("round", "ru") + integer("saturate", 1)) +
       outputs({"held", "free", "brain", "back", "up"}));
  EXPECT_THAT(outputOf("run m.onnx --values 1"),
              testing::HasSubstr("uint16 [3], codes of bfloat16"));
  EXPECT_THAT(
      valuesOf("--values 1.19,-1e6,1.006"),
      ElementsAre(Json{0x3A, 0xFE, 0x38}, Json{0x3A, 0xFF, 0x38}, Json{0x3F98, 0xC974, 0x3F81},
                  Json{1.25, -448, 1}, Json{1.25, -57344, 1.25}));
}

TEST_F(Models, IntegersAreRoundedOnceOnTheirWayToBFloat16) {
  for (const int type : {6, 12}) {  // int32 and uint32
    save(input("x", type, {"5"}) + node("Cast", {"x"}, {"y"}, integer("to", kBFloat16)) +
         outputs({"y"}));
    // Just above a tie, on it, just below the next, a small tie, and the largest int32.
    EXPECT_THAT(valuesOf("--values 0x40400001,0x40400000,0x40BFFFFF,257,0x7FFFFFFF"),
                ElementsAre(Json{0x4E81, 0x4E80, 0x4E81, 0x4380, 0x4F00}));
  }
}

TEST_F(Models, InfinitySaturatesInFnuzOnlyFromOpset24) {
  for (const int opset : {19, 24}) {
    save(input("x", kFloat, {"2"}) + node("Cast", {"x"}, {"y"}, integer("to", 18)) + outputs({"y"}),
         opset);
    EXPECT_THAT(valuesOf("--values inf,1e9"), ElementsAre(Json{opset == 24 ? 0x7F : 0x80, 0x7F}));
  }
}

TEST_F(Models, ShapesMayBeWorkedOutFromConstantsAndUnusedTensorsDoNoHarm) {
  save(input("x", kInt64, {"4"}) + "initializer {name: 'unused' data_type: 11 double_data: 1}" +
       node("Constant", {}, {"f"}, real("value_float", 2)) +
       node("Cast", {"f"}, {"two"}, integer("to", kInt64)) +
       node("Constant", {}, {"ones"}, integers("value_ints", "1, 1")) +
       node("Mul", {"ones", "two"}, {"shape"}) +
       node("Constant", {}, {"top"}, integer("value_int", INT64_MAX)) +
       node("Clip", {"x", "two", "top"}, {"c"}) + node("Reshape", {"c", "shape"}, {"y"}) +
       outputs({"y"}));
  const Json y = summaryOf("run m.onnx --values 1,2,3,4")["outputs"][0];
  EXPECT_EQ(y["shape"], Json({2, 2}));
  EXPECT_EQ(y["values"], Json({2, 2, 3, 4}));
}

TEST_F(Models, HalfDropoutWithAMaskSurvivesAScaleBeyondHalf) {
  save(input("x", kHalf, {"2"}) + input("on", kBool, {}) +
       node("Constant", {}, {"r"}, real("value_float", 0.99999)) +
       node("Dropout", {"x", "r", "on"}, {"y", "mask"}) + outputs({"y", "mask"}));
  EXPECT_THAT(valuesOf("--values x=1 --values on=True"),
              ElementsAre(Json{0, 0}, Json{false, false}));
}

TEST_F(Models, DropoutGivesOneAnswerWhetherOrNotItsMaskIsAnOutput) {
  const std::vector<float> awkward = {INFINITY, -INFINITY, NAN, 0, 1e-40F, -1.3F, 6e4F};
  std::vector<float> x;
  for (int i = 0; i < 100; ++i) x.insert(x.end(), awkward.begin(), awkward.end());
  directory.write("x.npy", npyBytes("<f4", "(700,)", bytesOf(x)));
  for (const int type : {kFloat, kHalf}) {
    const auto resultWith = [&](const Words& out, const std::string& flags) {
      save(input("x", kFloat, {"n"}) + node("Cast", {"x"}, {"c"}, integer("to", type)) +
           initializer("r", kFloat, "", "float", "0.3") +
           initializer("on", kBool, "", "int32", "1") + node("Dropout", {"c", "r", "on"}, out) +
           outputs(out));
      outputOf("run m.onnx --in x.npy --out y=y.npy --verify --stochastic-rounding " + flags);
      return elementsOf<std::uint16_t>("y.npy");
    };
    const auto y = resultWith({"y"}, "");
    EXPECT_EQ(resultWith({"y", "mask"}, "--out mask=mask.npy"), y);
    const auto mask = elementsOf<char>("mask.npy");
    const std::size_t halves = y.size() / x.size();
    std::array<int, 7> kept{};
    for (std::size_t i = 0; i < x.size(); ++i) {
      const bool isZero = y[halves * i + halves - 1] == 0;
      EXPECT_EQ(isZero, mask[i] == 0 || std::abs(x[i]) < 1e-30) << i;
      kept[i % kept.size()] += mask[i];
    }
    EXPECT_THAT(kept, testing::Each(testing::AllOf(testing::Gt(47), testing::Lt(93))));
  }
}

TEST_F(Models, DropoutIgnoresItsRatioOutsideTraining) {
  const std::string x = input("x", kFloat, {"2"}) + outputs({"y"});
  save(x + initializer("r", kFloat, "", "float", "1") + node("Dropout", {"x", "r"}, {"y"}));
  EXPECT_THAT(valuesOf("--values 1,2"), ElementsAre(Json{1, 2}));
  save(x + node("Dropout", {"x"}, {"y"}, real("ratio", 1)), 10);
  EXPECT_THAT(valuesOf("--values 1,2"), ElementsAre(Json{1, 2}));
}

TEST_F(Models, AConstantOfAnyTypeGivesItsShapeToALikeOperator) {
  for (const std::string& like : {initializer("k", kDouble, "2, 3", "double", "0, 0, 0, 0, 0, 0"),
                                  initializer("k", 13, "2, 3", "uint64", "0, 0, 0, 0, 0, 0")}) {
    save(input("x", kFloat, {"2", "3"}) + like +
         node("RandomNormalLike", {"k"}, {"noise"}, integer("dtype", kFloat)) +
         node("Add", {"x", "noise"}, {"y"}) + outputs({"y"}));
    EXPECT_THAT(valuesOf("--values 0")[0].get<std::set<float>>(), testing::SizeIs(6));
  }
}

TEST_F(Models, Float64ConstantsAreCastWithOneRounding) {
  const auto cast = [](const std::string& name, int type) {
    return node("Cast", {"k"}, {name}, integer("to", type)) + outputs({name});
  };
  // 1 + 2^-11 + 2^-40 and 1.0625 + 2^-30 lie just above ties of half and of E4M3FN.
  save(initializer("k", kDouble, "5", "double",
                   "1.0004882812509095, 1.0625000009313226, 16777217, -1e-300, -300") +
       cast("half", kHalf) + cast("fp8", kE4m3fn) + cast("int", kInt64) + cast("byte", 2) +
       cast("bool", kBool));
  EXPECT_THAT(valuesOf(),
              ElementsAre(Json{1.0009766, 1.0625, 65504, 0, -300},
                          Json{0x38, 0x39, 0x7E, 0x80, 0xF9}, Json{1, 1, 16777217, 0, -300},
                          Json{1, 1, 255, 0, 0}, Json{true, true, true, true, true}));
  EXPECT_EQ(tilesim("run m.onnx").err, "");
}

TEST_F(Models, Float64ConstantsAreRatiosAndAreComputedAsFloat32WithANote) {
  save(input("x", kFloat, {"16"}) + initializer("r", kDouble, "", "double", "0.75") +
       initializer("on", kBool, "", "int32", "1") + node("Dropout", {"x", "r", "on"}, {"y"}) +
       outputs({"y"}));
  EXPECT_THAT(valuesOf("--values 1")[0].get<std::set<float>>(), ElementsAre(0, 4));
  save(initializer("k", kDouble, "2", "double", "1.5, -3") + node("Mul", {"k", "k"}, {"y"}) +
       node("Cast", {"y"}, {"whole"}, integer("to", kInt64)) + outputs({"y", "whole"}));
  EXPECT_THAT(valuesOf(), ElementsAre(Json{2.25, 9}, Json{2, 9}));
  EXPECT_THAT(tilesim("run m.onnx").err, testing::HasSubstr("no float64"));
}

TEST_F(Models, AStaleOutputShapeGetsANote) {
  save(input("x", kFloat, {"n"}) + node("Identity", {"x"}, {"y"}) +
       "output {name: 'y' type {tensor_type {elem_type: 1 shape {dim {dim_value: 3}}}}}");
  EXPECT_THAT(valuesOf("--values 1,2"), ElementsAre(Json{1, 2}));
  EXPECT_THAT(tilesim("run m.onnx --values 1,2").err,
              testing::HasSubstr("'y' is declared as [3], and is [2]"));
  EXPECT_EQ(tilesim("run m.onnx --values 1,2,3").err, "");
}

TEST_F(Models, UInt32IsOrderedAsUnsigned) {
  save(input("x", kUInt32, {"4"}) + initializer("low", kUInt32, "", "uint64", "5") +
       initializer("high", kUInt32, "", "uint64", "3000000000") +
       node("Less", {"x", "high"}, {"less"}) + node("Greater", {"x", "low"}, {"greater"}) +
       node("Clip", {"x", "low", "high"}, {"both"}) + node("Clip", {"x", "low"}, {"above"}) +
       node("Clip", {"x", "", "high"}, {"below"}) +
       outputs({"less", "greater", "both", "above", "below"}));
  EXPECT_THAT(valuesOf("--values 0,7,0x80000000,0xFFFFFFFF"),
              ElementsAre(Json{true, true, true, false}, Json{false, true, true, true},
                          Json{5, 7, 0x80000000, 3000000000}, Json{5, 7, 0x80000000, 0xFFFFFFFF},
                          Json{0, 7, 0x80000000, 3000000000}));
}

TEST_F(Models, OldOpsetsBroadcastByAttribute) {
  const std::string broadcast = integer("broadcast", 1);
  save(input("x", kFloat, {"2", "2"}) + initializer("k", kFloat, "2", "float", "2, 10") +
           node("Less", {"x", "k"}, {"less"}, broadcast) +
           node("Greater", {"x", "k"}, {"greater"}, broadcast + integer("axis", 0)) +
           node("Add", {"x", "k"}, {"sum"},
                broadcast + integer("axis", 0) + integers("consumed_inputs", "0, 0")) +
           outputs({"less", "greater", "sum"}),
       1);
  EXPECT_THAT(valuesOf("--values 1,3,5,7"),
              ElementsAre(Json{true, true, false, true}, Json{false, true, false, false},
                          Json{3, 5, 15, 17}));
}

TEST_F(Models, ShapesMayBeWorkedOutFromBroadcastConstants) {
  save(initializer("column", kInt64, "2, 1", "int64", "1, 2") +
       initializer("row", kInt64, "2", "int64", "0, 2") +
       initializer("four", kInt64, "1", "int64", "4") + node("Add", {"column", "row"}, {"table"}) +
       node("Reshape", {"table", "four"}, {"list"}) +
       node("ConstantOfShape", {"four"}, {"twos"},
            "attribute {name: 'value' type: TENSOR t {data_type: 7 dims: 1 int64_data: 2}}") +
       node("Mul", {"list", "twos"}, {"shape"}) + node("ConstantOfShape", {"shape"}, {"y"}) +
       outputs({"y"}));
  EXPECT_EQ(summaryOf("run m.onnx")["outputs"][0]["shape"], Json({2, 6, 4, 8}));
}

TEST_F(Models, AnInfiniteBoundOfAnOldClipIsNoBound) {
  const auto clipped = [&](int type, const std::string& bounds) {
    save(input("x", type, {"3"}) + node("Clip", {"x"}, {"y"}, bounds) + outputs({"y"}), 6);
    outputOf("run m.onnx --values -inf,1,inf --out y.npy --verify");
  };
  clipped(kFloat, real("min", 0) + real("max", INFINITY));
  EXPECT_THAT(elementsOf<float>("y.npy"), ElementsAre(0, 1, INFINITY));
  clipped(kHalf, real("min", -INFINITY) + real("max", 0));
  EXPECT_THAT(elementsOf<std::uint16_t>("y.npy"), ElementsAre(0xFC00, 0, 0));
}

TEST_F(Models, LoopsCountExitEarlyAndScan) {
  const auto loop = [](const Words& in, const Words& out, const Words& results) {
    const std::string body = untyped("input", {"i", "go", "sum"}) +
                             node("Cast", {"i"}, {"f"}, integer("to", kFloat)) +
                             node("Add", {"sum", "f"}, {"next"}) +
                             node("Less", {"next", "limit"}, {"more"}) + outputs(results);
    return node("Loop", in, out, subgraph("body", body));
  };
  save(input("n", kInt64, {}) + input("limit", kFloat, {}) + input("yes", kBool, {}) +
       node("Constant", {}, {"zero"}, real("value_float", 0)) +
       node("Constant", {}, {"ever"}, integer("value_int", INT64_MAX)) +
       node("Add", {"n", "n"}, {"twice"}) + loop({"n", "", "zero"}, {"counted"}, {"more", "next"}) +
       loop({"twice", "yes", "zero"}, {"computed"}, {"go", "next"}) +
       loop({"ever", "yes", "zero"}, {"stopped"}, {"more", "next"}) +
       loop({"n", "yes", "zero"}, {"", "scan"}, {"go", "next", "next"}) +
       outputs({"counted", "computed", "stopped", "scan", "twice"}));
  EXPECT_THAT(valuesOf("--values n=4 --values limit=2 --values yes=1"),
              ElementsAre(Json{6}, Json{28}, Json{3}, Json{0, 1, 3, 6}, Json{8}));
}

TEST_F(Models, EachReplicaTakesItsOwnBranch) {
  save(input("c", kBool, {}) + input("x", kFloat, {"2"}) +
       node("If", {"c"}, {"y"},
            subgraph("then_branch", node("Mul", {"x", "x"}, {"t"}) + outputs({"t"})) +
                subgraph("else_branch", outputs({"x"}))) +
       node("tilesim.AllGather", {"y"}, {"pair"}, integer("group_size", 2)) +
       node("tilesim.ReduceScatter", {"y"}, {"part"}) + outputs({"y", "pair", "part"}));
  directory.write("c.npy", npyBytes("|b1", "(2,)", std::string("\1\0", 2)));
  EXPECT_THAT(valuesOf("--replicas 2 --in-per-replica c=c.npy --values x=2,3"),
              ElementsAre(Json{4, 9, 2, 3}, Json{4, 9, 2, 3, 4, 9, 2, 3}, Json{6, 12}));
}

TEST_F(Models, ClipWithCrossedOrOldBoundsAndConstantsWithoutAValue) {
  save(input("x", kFloat, {"3"}) + input("low", kFloat, {}) +
       node("Constant", {}, {"high"}, real("value_float", 1)) +
       node("Clip", {"x", "low", "high"}, {"y"}) +
       node("Constant", {}, {"shape"}, integers("value_ints", "2")) +
       node("ConstantOfShape", {"shape"}, {"zeros"}) + outputs({"y", "zeros"}));
  EXPECT_THAT(valuesOf("--values x=-2,1.5,6 --values low=2"),
              ElementsAre(Json{1, 1, 1}, Json{0, 0}));
  EXPECT_EQ(summaryOf("run m.onnx --values x=0 --values low=0")["outputs"][1]["type"], "float32");
  save(input("x", kFloat, {"3"}) + node("Clip", {"x"}, {"y"}, real("max", 2)) + outputs({"y"}), 6);
  EXPECT_THAT(valuesOf("--values -2,1.5,6"), ElementsAre(Json{-2, 1.5, 2}));
}

TEST_F(Models, ASeedAttributeEvenOfZeroReplacesTheProgramsSeed) {
  const std::string shape = integers("shape", "4");
  save(node("RandomUniform", {}, {"fixed"}, shape + real("seed", 0)) +
       node("RandomUniform", {}, {"other"}, shape + real("seed", 1)) +
       node("RandomNormal", {}, {"free"}, shape) + outputs({"fixed", "other", "free"}));
  const auto first = valuesOf("--seed 1");
  EXPECT_THAT(valuesOf("--seed 2"), ElementsAre(first[0], first[1], testing::Ne(first[2])));
  EXPECT_NE(first[0], first[1]);
  EXPECT_NE(valuesOf("--seed 1 --repeat 2")[0], first[0]);
}

TEST_F(Models, LikeOperatorsHonourDtypeAndBernoulliHasAChanceForEachElement) {
  save(input("p", kFloat, {"n"}) +
       node("RandomUniformLike", {"p"}, {"u"},
            integer("dtype", kHalf) + real("low", 2) + real("high", 3)) +
       node("Bernoulli", {"p"}, {"b"}, integer("dtype", kBool)) + outputs({"u", "b"}));
  std::vector<float> chances;
  for (int i = 0; i < 10'000; ++i) chances.insert(chances.end(), {0, 0.3F, 1});
  directory.write("p.npy", npyBytes("<f4", "(30000,)", bytesOf(chances)));
  outputOf("run m.onnx --in p.npy --out u=u.npy --out b=b.npy --verify");
  EXPECT_THAT(
      elementsOf<std::uint16_t>("u.npy"),
      testing::AllOf(testing::SizeIs(30'000),
                     testing::Each(testing::AllOf(testing::Ge(0x4000), testing::Le(0x4200)))));
  std::array<int, 3> ones{};
  for (std::size_t i = 0; const char bit : elementsOf<char>("b.npy")) ones[i++ % 3] += bit;
  EXPECT_THAT(ones, ElementsAre(0, testing::AllOf(testing::Gt(2770), testing::Lt(3230)), 10'000));
}

TEST_F(Models, ExternalDataIsReadFromBesideTheModelOnly) {
  const auto saveWith = [&](const std::string& location, const std::string& offset = "4") {
    save(fmt::format("initializer {{name: 'w' data_type: 1 dims: 2 data_location: EXTERNAL "
                     "external_data {{key: 'location' value: '{}'}} "
                     "external_data {{key: 'offset' value: '{}'}}}}",
                     location, offset) +
         outputs({"w"}));
    shell("mv m.onnx models/");
  };
  const std::string bytes = bytesOf<float>({9, 1, 2});
  directory.write("models/data/w.bin", bytes);
  const std::string elsewhere = directory.write("w.bin", bytes);
  std::filesystem::create_symlink(elsewhere, directory / "models/link.bin");
  saveWith("data/w.bin");
  EXPECT_EQ(summaryOf("run models/m.onnx")["outputs"][0]["values"], Json({1, 2}));
  for (const std::string& location : Words{"../w.bin", elsewhere, "link.bin"}) {
    saveWith(location);
    expectRefused("run models/m.onnx", "not beside the model");
  }
  saveWith("w.bin");
  expectRefused("run models/m.onnx", "no such file beside the model");
  saveWith("data/w.bin", "8");
  expectRefused("run models/m.onnx", "needs 8 bytes in data/w.bin, and it has 4");
}

TEST_F(ModelFiles, AnyBoolButZeroIsTrue) {
  directory.write("data", std::string("\0\1\xFF\2", 4));
  for (const std::string elements :
       {R"(raw_data: '\0\1\377\2')", "int32_data: [0, 1, 256, 2]",
        "data_location: EXTERNAL external_data {key: 'location' value: 'data'}"}) {
    save("initializer {name: 'b' data_type: 9 dims: 4 " + elements + "}" +
         node("Cast", {"b"}, {"y"}, integer("to", kFloat)) + outputs({"y"}));
    EXPECT_EQ(valuesOf().at(0), Json({0, 1, 1, 1})) << elements;
  }
  expectRefused("run m.onnx --out data", "data is an input");
}

TEST_F(ModelFiles, NotesAnAttributeThatItsTypeCannotHold) {
  save(node("RandomNormal", {}, {"y"},
            integers("shape", "2") + integer("dtype", kHalf) + real("scale", 1e6)) +
       outputs({"y"}));
  EXPECT_THAT(tilesim("run m.onnx").err, testing::HasSubstr("y: stddev 1000000 overflows float16"));
}

}  // namespace
}  // namespace tilesim

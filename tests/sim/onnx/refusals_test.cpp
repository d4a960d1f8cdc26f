#include "sim/onnx/model_files.hpp"

namespace tilesim {
namespace {

class BadModels : public ModelFiles {
 protected:
  void expectGraphRefused(const std::string& nodes, const std::string& cause) const {
    save(input("x", kFloat, {"2"}) + nodes + outputs({"y"}));
    expectRefused("run m.onnx --values 1 --out y.npy", cause);
  }
};

TEST_F(BadModels, OneMessageListsEveryOperatorThatIsLacking) {
  expectGraphRefused(
      node("Selu", {"x"}, {"a"}) + node("Selu", {"a"}, {"b"}) +
          node("com.example.Foo", {"b"}, {"c"}) +
          node("If", {"c"}, {"y"}, subgraph("then_branch", node("Conv", {"x"}, {"t"}))),
      "m.onnx: these operators are not supported: Conv, Selu, com.example.Foo");
}

TEST_F(BadModels, TheNodeAndTheCauseAreNamed) {
  const std::string three = node("Constant", {}, {"k"}, integers("value_ints", "3"));
  expectGraphRefused(node("Add", {"x", "z"}, {"y"}), "Add 'y': 'z' is not an input");
  expectGraphRefused(node("Add", {"x"}, {"y"}), "its input 1 is missing");
  expectGraphRefused(node("Exp", {"x"}, {"y"}, integer("axis", 1)),
                     "the attribute axis is not supported");
  expectGraphRefused(node("Exp", {"x"}, {"y"}) + node("Exp", {"x"}, {"y"}), "'y' is defined twice");
  expectGraphRefused(node("Cast", {"x"}, {"y"}, integer("to", 11)), "float64 is not supported");
  expectGraphRefused(node("Cast", {"x"}, {"y"}, real("to", 1)), "the attribute to must be INT");
  expectGraphRefused(three + node("Add", {"x", "k"}, {"y"}), "its inputs are float32 and int64");
  expectGraphRefused(three + node("Reshape", {"x", "k"}, {"y"}), "cannot be reshaped to .3.");
  expectGraphRefused(three + node("ReduceSum", {"x", "k"}, {"y"}), "there is no axis 3");
  expectGraphRefused(node("Exp", {"x"}, {"t"}) + node("Cast", {"t"}, {"u"}, integer("to", kInt64)) +
                         node("Reshape", {"x", "u"}, {"y"}),
                     "the shape must be known");
  expectGraphRefused(node("Constant", {}, {"r"}, real("value_float", 1)) +
                         initializer("on", kBool, "", "int32", "1") +
                         node("Dropout", {"x", "r", "on"}, {"y"}),
                     "the ratio must be in");
  expectGraphRefused(node("Constant", {}, {"y"}, integer("value_int", 1LL << 40)),
                     "int32, which cannot hold 1099511627776");
  expectGraphRefused(node("RandomNormalLike", {"x"}, {"y"}, real("scale", -1)),
                     "y: normal: stddev");
  expectGraphRefused(node("RandomNormalLike", {"x"}, {"y"}, integer("dtype", kBool)),
                     "not for bool");
  expectGraphRefused(node("tilesim.AllReduce", {"x"}, {"y"}, integer("group_size", 2)),
                     "do not divide 1 replicas");
  expectGraphRefused(
      "initializer {name: 'y' data_type: 1 dims: [1000000, 1000000] raw_data: 'abcd'}",
      "and it has 4");
  expectGraphRefused(node("RandomUniform", {}, {"y"}, integers("shape", "100000, 100000")),
                     "bytes");
}

TEST_F(BadModels, AxesIndicesAndShapesMustFit) {
  const auto list = [](const std::string& name, const std::string& values) {
    return node("Constant", {}, {name}, integers("value_ints", values));
  };
  expectGraphRefused(list("k", "2") + node("Gather", {"x", "k"}, {"y"}),
                     "axis 0 of .2. has no index 2");
  expectGraphRefused(node("Exp", {"x"}, {"e"}) + node("Cast", {"e"}, {"k"}, integer("to", kInt64)) +
                         node("Gather", {"x", "k"}, {"y"}),
                     "the indices must be known");
  expectGraphRefused(list("k", "0") + node("Slice", {"x", "k", "k", "k", "k"}, {"y"}),
                     "a step is zero");
  expectGraphRefused(list("k", "0, -1") + node("Slice", {"x", "k", "k", "k"}, {"y"}),
                     "axis 0 is named twice");
  expectGraphRefused(list("k", "0") + node("Squeeze", {"x", "k"}, {"y"}),
                     "axis 0 of .2. is not of size 1");
  expectGraphRefused(list("k", "3") + node("Expand", {"x", "k"}, {"y"}), "does not broadcast");
  expectGraphRefused(list("k", "100000, 100000, 2") + node("Expand", {"x", "k"}, {"y"}),
                     "does not fit");
  expectGraphRefused(list("k", "1, 2") + node("Split", {"x", "k"}, {"y", "z"}),
                     "do not make up axis 0");
  expectGraphRefused(node("Transpose", {"x"}, {"y"}, integers("perm", "0, 0")),
                     "each axis of .2. once");
  expectGraphRefused(
      node("Flatten", {"x"}, {"f"}) + node("Concat", {"x", "f"}, {"y"}, integer("axis", 0)),
      "cannot be joined");
  expectGraphRefused(node("Softmax", {"x"}, {"y"}, integer("axis", 1)), "there is no axis 1");
  expectGraphRefused(node("Gemm", {"x", "x"}, {"y"}), "is not a matrix");
  expectGraphRefused(node("Where", {"x", "x", "x"}, {"y"}), "the condition must be bool");
  expectGraphRefused(node("Pow", {"x", "x"}, {"y"}), "an exponent is not supported");
}

TEST_F(BadModels, WhatWouldBeHugeIsRefusedAtOnce) {
  const auto scan = [](std::int64_t trips, const std::string& nodes) {
    const std::string body = untyped("input", {"i", "c"}) + nodes + outputs({"c", "x"});
    return node("Constant", {}, {"n"}, integer("value_int", trips)) +
           node("Loop", {"n", ""}, {"y"}, subgraph("body", body));
  };
  expectGraphRefused(scan(1LL << 62, ""), "at most 1000000 nodes, with its loops unrolled");
  const std::string weights = fmt::format(
      "initializer {{name: 'w' data_type: 2 dims: 30000 raw_data: '{}'}}", std::string(30000, 'w'));
  expectGraphRefused(scan(100'000, weights), "at most 2147483648 bytes");
  expectGraphRefused(
      "initializer {name: 'y' data_type: 1 dims: 1000000000 data_location: EXTERNAL}",
      "at most 2147483648 bytes");
  expectGraphRefused(initializer("one", kFloat, "", "float", "1") +
                         initializer("end", kFloat, "", "float", "5e8") +
                         node("Range", {"one", "end", "one"}, {"y"}),
                     "past the limit of 16777216 elements");
  expectGraphRefused(initializer("size", kInt64, "2", "int64", "40000, 40000") +
                         node("ConstantOfShape", {"size"}, {"zeros"}) +
                         node("Trilu", {"zeros"}, {"y"}),
                     "past the limit of 16777216 elements");
  save(input("y", kFloat, {"1000000", "1000000"}) + outputs({"y"}));
  expectRefused("run m.onnx --values 1", "'y' .* does not fit");
}

TEST_F(BadModels, GraphsNestToTheStatedDepth) {
  std::string nest = node("Identity", {"x"}, {"y"}) + outputs({"y"});
  const auto deepen = [&] {
    nest = node("If", {"c"}, {"y"},
                subgraph("then_branch", nest) + subgraph("else_branch", outputs({"x"}))) +
           outputs({"y"});
    save(input("x", kFloat, {}) + input("c", kBool, {}) + nest);
  };
  for (int depth = 0; depth < 64; ++depth) deepen();
  EXPECT_EQ(valuesOf("--values x=7 --values c=1"), std::vector{Json::array({7})});
  deepen();
  expectRefused("run m.onnx --values x=7 --values c=1", "nested more than 64 deep");
}

TEST_F(BadModels, FilesAreWhatTheySeem) {
  save(outputs({"y"}), 27);
  expectRefused("run m.onnx", "its opset is 27, and the newest that is known is 26");
  directory.write("cut.onnx", directory.read("m.onnx").substr(0, 7));
  directory.write("empty.onnx", "");
  directory.write("lfs.onnx", "version https://git-lfs.github.com/spec/v1\n");
  expectRefused("run cut.onnx", "cut.onnx is not an ONNX model");
  expectRefused("run empty.onnx", "empty.onnx is not an ONNX model");
  expectRefused("run lfs.onnx", "Git LFS pointer");
  expectRefused("run --seed 1 absent.ONNX", "cannot read absent.ONNX");
}

TEST_F(BadModels, NumbersAreNotTakenForCodesNorTheModelForAnOutput) {
  save(input("x", kBFloat16, {"1"}) + outputs({"x"}));
  expectRefused("run m.onnx --values 1", "'x' is bfloat16; give its codes");
  save(input("x", kFloat, {"1"}) + outputs({"x"}));
  expectRefused("run m.onnx --values 1 --report ./m.onnx", "cannot be an output");
  expectRefused("sweep m.onnx --values 1 --vary seed=1 --csv m.onnx", "cannot be an output");
}

TEST_F(BadModels, InputsAndOutputsMustMatchTheirDeclarations) {
  save(input("a", kFloat, {"n"}) + input("b", kHalf, {"n", "2"}) + outputs({"a", "b"}));
  directory.write("a.npy", npyBytes("<f4", "(3,)", bytesOf<float>({1, 2, 3})));
  directory.write("b.npy", npyBytes("<f2", "(1, 2)", "abcd"));
  expectRefused("run m.onnx", "needs 'a' .float32 .n.. and 'b' .float16 .n, 2..");
  expectRefused("run m.onnx --in a.npy", "write NAME=a.npy, where NAME is a or b");
  expectRefused("run m.onnx --in a=a.npy --in b=a.npy",
                "is read as float32, and the input 'b' is float16");
  expectRefused("run m.onnx --in a=a.npy --in b=b.npy", "n is 3 in 'a', and 1 in 'b'");
  expectRefused("run m.onnx --values a=1 --values b=1", "'b' is declared as .n, 2., and is .1.");
  expectRefused("run m.onnx --values a=1 --in b=b.npy --out y.npy", "write NAME=y.npy");
  expectRefused("run m.onnx --replicas 2 --in-per-replica a=a.npy",
                "first axis must be that of the 2 replicas");
}

}  // namespace
}  // namespace tilesim

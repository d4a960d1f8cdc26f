// ONNX's own node tests, from Debian's libonnx-testdata.

#include <cmath>
#include <regex>

#include "sim/onnx/model_files.hpp"

namespace tilesim {
namespace {

namespace fs = std::filesystem;

enum class Expect : std::uint8_t { Exact, Close, Statistics, ShapeAndType, Refusal };

struct NodeTests {
  const char* pattern;
  Expect expect;
  unsigned count;
};

// The stored random values are another generator's. NumPy's functions, and its order of summing,
// differ in the last bits. The expansion of Bernoulli has the opposite probability.
const std::vector<NodeTests> kNodeTests = {
    {"(add|sub|mul|less|greater)(_bcast|_example|_uint8)?|clip.*|constant|identity|if|reshape_.*",
     Expect::Exact, 39},
    {"constantofshape_.*|dropout_.*|training_dropout_zero_ratio.*", Expect::Exact, 11},
    {"cast(like)?_(B?FLOAT16_to_FLOAT|FLOAT_to_B?FLOAT16)(_expanded)?", Expect::Exact, 12},
    {"(concat|expand|flatten|shape|size|slice|split|squeeze|transpose|unsqueeze)(_.*)?|"
     "gather_(?!elements).*|tri[lu](_.*)?|range_.*_delta|loop11",
     Expect::Exact, 92},
    {"(div|equal|neg|not|isnan|reciprocal|relu|sqrt|where|reduce_max)(_.*)?|pow_bcast_scalar|"
     "(max|min)_(?!float64|uint64).*|mod_(broadcast|int64_fmod|mixed_sign_int.*|uint8|uint16)",
     Expect::Exact, 60},
    {"(log|sigmoid|tanh)(_example)?|(gemm|matmul|(log)?softmax|layer_normalization|reduce_mean)_.*",
     Expect::Close, 94},
    {"(max|min)_(float64|uint64)|mod_(mixed_sign_float.*|uint32|uint64)|pow(?!_bcast_scalar).*",
     Expect::Refusal, 22},
    {"exp(_example)?|reduce_sum_(?!square).*", Expect::Close, 12},
    {"training_dropout(_default)?(_mask)?|bernoulli_seed", Expect::Statistics, 5},
    {"bernoulli_seed_expanded", Expect::ShapeAndType, 1},
    {"bernoulli(_double)?(_expanded)?|cast(like)?_.*(DOUBLE|STRING).*|(identity|if)_.*|loop1[36].*",
     Expect::Refusal, 28},
};

template <typename Message>
Message load(const fs::path& path) {
  Message message;
  std::ifstream file(path, std::ios::binary);
  EXPECT_TRUE(message.ParseFromIstream(&file)) << path;
  return message;
}

std::vector<float> floatsIn(const onnx::TensorProto& tensor) {
  std::vector<float> values(tensor.raw_data().size() / sizeof(float));
  std::ranges::copy(tensor.raw_data(), reinterpret_cast<char*>(values.data()));
  return values;
}

class OnnxNodes : public ModelFiles, public testing::WithParamInterface<NodeTests> {
 protected:
  void check(const fs::path& folder) {
    const auto graph = load<onnx::ModelProto>(folder / "model.onnx").graph();
    const auto data = [&](const char* kind, int i) {
      return folder / fmt::format("test_data_set_0/{}_{}.pb", kind, i);
    };
    // The expected bfloat16 is truncated.
    std::string command =
        fmt::format("run {} --round rz --tiles 8 --verify", (folder / "model.onnx").string());
    for (int i = 0; i < graph.input_size(); ++i)
      command += fmt::format(" --in {}={}", graph.input(i).name(), data("input", i).string());
    for (int i = 0; i < graph.output_size(); ++i)
      command += fmt::format(" --out {}={}.npy", graph.output(i).name(), i);
    if (GetParam().expect == Expect::Refusal)
      return expectRefused(command, "(not supported|only tensors are supported)");

    const Json summary = summaryOf(command);
    for (int i = 0; i < graph.output_size(); ++i) {
      const auto expected = load<onnx::TensorProto>(data("output", i));
      const std::string file = fmt::format("{}.npy", i);
      EXPECT_EQ(summary["outputs"][i]["shape"],
                Json(std::vector(expected.dims().begin(), expected.dims().end())));
      const std::vector<char> bytes = elementsOf<char>(file);
      ASSERT_EQ(bytes.size(), expected.raw_data().size());
      if (GetParam().expect == Expect::Exact) {
        EXPECT_EQ(std::string(bytes.begin(), bytes.end()), expected.raw_data());
      } else if (GetParam().expect == Expect::Close) {
        checkClose(elementsOf<float>(file), floatsIn(expected));
      }
    }
    if (GetParam().expect != Expect::Statistics) return;
    const std::vector<float> x = floatsIn(load<onnx::TensorProto>(data("input", 0)));
    if (graph.input_size() == 1) return checkKept(std::vector<float>(x.size(), 1), x);
    const float keep = 1 - floatsIn(load<onnx::TensorProto>(data("input", 1)))[0];
    std::vector<float> scaled = x;
    for (float& value : scaled) value /= keep;
    checkKept(scaled, std::vector(x.size(), keep));
  }

 private:
  static void checkClose(const std::vector<float>& actual, const std::vector<float>& expected) {
    for (std::size_t i = 0; i < actual.size(); ++i)
      EXPECT_NEAR(actual[i], expected[i], 1e-6 * (1 + std::abs(expected[i])));
  }

  /// Each element is zero, or else has its value, about as often as its chance says.
  void checkKept(const std::vector<float>& values, const std::vector<float>& chances) const {
    const std::vector<float> y = elementsOf<float>("0.npy");
    double surplus = 0;
    double variance = 0;
    for (std::size_t i = 0; i < y.size(); ++i) {
      EXPECT_THAT(y[i], testing::AnyOf(0, testing::FloatEq(values[i])));
      surplus += (y[i] != 0 ? 1.0 : 0.0) - chances[i];
      variance += chances[i] * (1 - chances[i]);
    }
    EXPECT_LT(std::abs(surplus), 3 * std::sqrt(variance));
  }
};

TEST_P(OnnxNodes, DoAsExpected) {
  if (!fs::exists(ONNX_NODE_TESTS)) GTEST_SKIP() << "libonnx-testdata is not installed";
  const std::regex pattern(fmt::format("test_({})", GetParam().pattern));
  unsigned count = 0;
  for (const auto& entry : fs::directory_iterator(ONNX_NODE_TESTS)) {
    const fs::path& folder = entry.path();
    if (!std::regex_match(folder.filename().string(), pattern)) continue;
    SCOPED_TRACE(folder.filename());
    check(folder);
    ++count;
  }
  EXPECT_EQ(count, GetParam().count);
}

INSTANTIATE_TEST_SUITE_P(, OnnxNodes, testing::ValuesIn(kNodeTests));

}  // namespace
}  // namespace tilesim

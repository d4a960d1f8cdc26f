// Nothing may depend on the locale or the floating-point mode of the program that calls us.

#include <cfenv>
#include <clocale>
#include <locale>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sim/frontend/in_process.hpp"
#include "support/npy_bytes.hpp"
#include "support/scratch_directory.hpp"
#include "tilesim/isa/assembler.hpp"
#include "tilesim/isa/default_float_mode.hpp"
#include "tilesim/sim/engine.hpp"
#include "tilesim/sim/gfloat_cast.hpp"
#include "tilesim/sim/mapping.hpp"
#include "tilesim/sim/random.hpp"
#include "tilesim/sim/session.hpp"
#include "tilesim/sim/verify.hpp"

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace tilesim {
namespace {

using Results = std::map<std::string, std::string>;

void addCommands(Results& results, const ScratchDirectory& directory) {
  const std::string wide = directory.write(
      "x.npy", npyBytes("<f8", "(4,)", bytesOf<double>({0.1, -0.7, 1e-40, 1234.567})));
  for (auto [job, options] : std::vector<std::pair<std::string, Options>>{
           {"dropout", {{"keep", "0.7"}, {"values", "0.1,0.7,1e-40"}}},
           {"uniform", {{"type", "INT32"}, {"shape", "9"}, {"max", "12345"}}},
           {"quantise", {{"format", "e4m3fn"}, {"round", "sr"}, {"in", wide}}},
           {"cast", {{"to", "float16"}, {"in", wide}}}}) {
    options.insert(options.end(), {{"tiles", 2},
                                   {"verify", true},
                                   {"profile", true},
                                   {"save-rng", (directory / "s.json").string()}});
    for (const char* file : {"t.json", "t.vcd", "t.log"})
      options.emplace_back("trace", (directory / file).string());
    results[job] = resultOf(requestFor(job, options));
    for (const char* file : {"t.json", "t.vcd", "t.log", "s.json"})
      results[job + file] = directory.read(file);
  }
  for (const SweepRow& row :
       rowsOf("cast", {{"to", "float16"}, {"tiles", 1}, {"vary", "workers=1,6"}, {"in", wide}})) {
    for (const std::string& cell : row) results["sweep"] += cell + ',';
  }
}

void addLibraryCalls(Results& results) {
  Graph graph({.tiles = 1});
  program::Sequence main;
  const Tensor x = graph.addConstant(Type::Float, {64}, 0.7);
  const Tensor seed = graph.addConstant(Type::UInt32, {2}, {1, 2});
  for (const Tensor& tensor : {x, seed}) mapTensorLinearly(graph, tensor);
  setSeed(graph, seed, 0, main);
  GfloatCast noisy(
      {.format = {.exponentBits = 4, .fractionBits = 3, .bias = 7}, .calculation = Type::Float},
      {.mode = RoundMode::SX,
       .saturate = true,
       .noise = {{NoiseDensity::Laplace, 0.1, 0.3, -0.4, 0.3}}});
  noisy.createCastOpParamsTensor(graph, main);
  const std::map<std::string, Tensor> tensors = {
      {"constant", x},
      {"uniform", uniform(graph, &seed, 0, x, Type::Float, 0.1, 0.7, main)},
      {"logUniform", logUniform(graph, &seed, 0, x, Type::Float, 1.1, 7.7, main, 3)},
      {"normal", normal(graph, &seed, 0, x, Type::Float, 0.1, 0.7, main)},
      {"truncatedNormal", truncatedNormal(graph, &seed, 0, x, Type::Float, 0.1, 0.7, 1.3, main)},
      {"bernoulli", bernoulli(graph, &seed, 0, x, Type::Float, 0.3, main)},
      {"dropout", dropout(graph, &seed, 0, x, x, 0.7, 0.1, main)},
      {"shapedDropout", shapedDropout(graph, &seed, 0, x, x, 0.7, 0.1, main)},
      {"noise", noisy.castNativeToGfloat(graph, x, main)}};
  Engine engine(graph, main);
  engine.run();
  for (const auto& [name, tensor] : tensors) {
    std::vector<std::byte> bytes(tensor.numElements() * sizeOf(tensor.elementType()));
    engine.readTensor(tensor, std::span(bytes));
    results[name] = bytesOf(bytes);
  }
  results["subnormal"] = std::to_string(Scalar(1e-40).bitsAs(Type::Float));
  const Source source = {"k.S", ".data\n.float 0.1, 0.7, 1e-40\n", {}};
  results["assembly"] = bytesOf(assemble({&source, 1}).data.at(0).bytes);
}

void addModel(Results& results) {
  ir::Model model;
  const ir::Value y =
      model.apply("dropout", {model.constant({Type::Float, {64}}, 1)}, {{"keep", "0.7"}});
  model.output("y", y);
  ir::Session session(model, {.target = {.tiles = 1}});
  session.run();
  results["model"] = bytesOf(session.read(y));
}

class HostSettings : public testing::Test {
 protected:
  Results compute() const {
    Results results;
    addCommands(results, directory_);
    addLibraryCalls(results);
    addModel(results);
    return results;
  }

  void expectUsual(const Results& results) const {
    for (const auto& [name, bytes] : usual_) EXPECT_TRUE(results.at(name) == bytes) << name;
  }

 private:
  ScratchDirectory directory_;
  Results usual_ = compute();
};

TEST_F(HostSettings, TheFloatModeIsIgnoredAndKept) {
  for (const int direction : {FE_UPWARD, FE_DOWNWARD}) {
    SCOPED_TRACE(direction);
    const DefaultFloatMode restorer;
    std::fesetround(direction);
#ifdef __SSE__
    constexpr unsigned kFlushSubnormals = 0x8040;  // FTZ and DAZ, as -ffast-math sets them.
    _mm_setcsr(_mm_getcsr() | kFlushSubnormals);
#endif
    expectUsual(compute());
    EXPECT_EQ(verifyCodelet("Uniform<float>", {.onlyCase = 20}).failure, std::nullopt);
    EXPECT_EQ(std::fegetround(), direction);
  }
}

class Continental : public std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
  char do_thousands_sep() const override { return '.'; }
  std::string do_grouping() const override { return "\1"; }
};

// Set LC_ALL to try an installed locale too. Turkish is the hardest.
TEST_F(HostSettings, TheLocaleIsIgnored) {
  std::locale::global(std::locale(std::locale::classic(), new Continental));
  std::setlocale(LC_ALL, "");
  expectUsual(compute());
  std::locale::global(std::locale::classic());
}

}  // namespace
}  // namespace tilesim

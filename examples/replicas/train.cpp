// Fits y = x . w in half precision on four replicas, in each way of rounding.
//
//   build/examples/replicas/train [CURVES.html]
//
// It fails unless each way behaves as docs/guides/replicas.md says.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <fstream>
#include <iostream>

#include <fmt/format.h>

#include "tilesim/isa/half.hpp"
#include "tilesim/sim/session.hpp"
#include "tilesim/traces/report.hpp"

namespace {

using namespace tilesim;

constexpr unsigned kReplicas = 4;
constexpr std::size_t kWeights = 8;
constexpr std::size_t kBatch = 8;
constexpr double kLearningRate = 1.0 / 40;
constexpr unsigned kStepsBetweenLooks = 10;
constexpr unsigned kSteps = 400;

const std::vector<double> kTruth = {1.125, 1.875, -1.5, 1.25, -1.75, 1.375, 1.625, -1.0625};

/// How many batches each replica works through in a step.
using Shares = std::array<int, kReplicas>;
constexpr Shares kEvenShares = {2, 2, 2, 2};
constexpr Shares kUnevenShares = {1, 3, 2, 2};
constexpr double kSamplesInAStep = 8 * kBatch;

/// One step of gradient descent.
struct Regression {
  Regression() {
    const auto addBatch = [&](const ir::Value& /*index*/, const ir::ValueList& sums) {
      return ir::Model::Next{{model.apply("add", {sums[0], gradientOnNewBatch()})}};
    };
    const ir::Value zeros = model.constant(weights.tensorType(), 0);
    const ir::Value gradient = model.allReduce(model.loop(batches, {}, {zeros}, addBatch)[0]);
    const ir::Value rate = model.constant({Type::Half, {}}, kLearningRate / kSamplesInAStep);
    model.update("subtract", weights, model.apply("multiply", {gradient, rate}));
  }

  ir::Value gradientOnNewBatch() {
    const ir::Value x = model.generate("normal", {Type::Half, {kBatch, kWeights}});
    const auto predict = [&](const ir::Value& w) {
      return model.apply("sum", {model.apply("multiply", {x, w})}, {{"axes", "1"}});
    };
    const ir::Value y = predict(model.constant(weights.tensorType(), kTruth));
    const ir::Value error = model.apply("subtract", {predict(weights), y}).reshape({kBatch, 1});
    return model.apply("sum", {model.apply("multiply", {x, error})}, {{"axes", "0"}});
  }

  ir::Model model{kReplicas};
  ir::Value weights = model.variable("weights", {Type::Half, {kWeights}});
  ir::Value batches = model.input("batches", {Type::Int32, {}}, ir::Spread::PerReplica);
};

struct Way {
  std::string name;
  bool isStochastic;
  ir::RngState state;
  Shares shares = kUnevenShares;
};

struct Standing {
  double error = 0;  // Mean squared, of the replicas' mean weights.
  double drift = 0;  // The largest difference from replica 0's.
  Cycles cycles = 0;
};

void measure(const std::vector<std::byte>& bytes, Standing& standing) {
  std::array<std::array<HalfBits, kWeights>, kReplicas> weights{};
  std::memcpy(weights.data(), bytes.data(), sizeof weights);
  standing.error = standing.drift = 0;
  for (std::size_t i = 0; i < kWeights; ++i) {
    double error = 0;
    for (const auto& own : weights) {
      error += (halfToFloat(own[i]) - kTruth[i]) / kReplicas;
      standing.drift = std::max<double>(standing.drift,
                                        std::abs(halfToFloat(own[i]) - halfToFloat(weights[0][i])));
    }
    standing.error += error * error / kWeights;
  }
}

Standing train(const Regression& regression, const Way& way, Curves& curves) {
  ir::Session session(regression.model, {.target = {.tiles = 4},
                                         .simulation = {.threads = 1},
                                         .floatMode = {.stochasticRounding = way.isStochastic},
                                         .seed = 1,
                                         .rngState = way.state,
                                         .passes = kStepsBetweenLooks});
  for (unsigned replica = 0; replica < kReplicas; ++replica) {
    session.write(regression.batches, std::as_bytes(std::span(&way.shares[replica], 1)), replica);
  }
  Standing standing;
  for (unsigned step = kStepsBetweenLooks; step <= kSteps; step += kStepsBetweenLooks) {
    standing.cycles += session.run().cycles();
    measure(session.read(regression.weights), standing);
    curves.rows.push_back({way.name, fmt::to_string(step), fmt::to_string(standing.error),
                           fmt::to_string(standing.drift)});
  }
  std::cout << fmt::format("{:24}{:>10.2e}{:>10.4f}{:>16}\n", way.name, standing.error,
                           standing.drift, standing.cycles / kSteps);
  return standing;
}

}  // namespace

int main(int argc, char** argv) try {
  using enum ir::RngState;
  const Regression regression;
  Curves curves{"Half-precision regression on four replicas",
                {"rounding", "step"},
                {"Mean squared error of the weights", "Largest difference between replicas"}};
  std::cout << fmt::format("{:24}{:>10}{:>10}{:>16}\n", "rounding", "error", "drift",
                           "cycles a step");
  const Standing nearest = train(regression, {"nearest", false, Managed}, curves);
  const Standing differing = train(regression, {"differing", true, Differing}, curves);
  const Standing even =
      train(regression, {"identical, even shares", true, Identical, kEvenShares}, curves);
  const Standing identical = train(regression, {"identical", true, Identical}, curves);
  const Standing managed = train(regression, {"managed", true, Managed}, curves);
  if (argc > 1) {
    std::ofstream file(argv[1]);
    writeCurves(file, curves);
  }
  const bool nearestStalls = nearest.error > 10 * std::max(differing.error, managed.error);
  const bool driftsAsTold =
      differing.drift > 0 && identical.drift > 0 && even.drift == 0 && managed.drift == 0;
  return nearestStalls && driftsAsTold ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}

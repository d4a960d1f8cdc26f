// Dropout with a timeline, a model on two replicas and the harness: something from each library.

#include <algorithm>
#include <sstream>

#include <tilesim/sim/engine.hpp>
#include <tilesim/sim/mapping.hpp>
#include <tilesim/sim/random.hpp>
#include <tilesim/sim/session.hpp>
#include <tilesim/sim/verify.hpp>
#include <tilesim/traces/timeline.hpp>

int main() {
  using namespace tilesim;
  Graph graph(Target{.tiles = 4});
  const Tensor x = graph.addConstant(Type::Float, {1000}, 1, "x");
  const Tensor seed = graph.addConstant(Type::UInt32, {2}, {42, 0}, "seed");
  mapTensorLinearly(graph, x);
  mapTensorLinearly(graph, seed);
  program::Sequence program;
  const Tensor y = dropout(graph, &seed, 0, x, x, 0.5, 2, program);

  std::ostringstream timeline;
  const auto trace = makeTimeline(timeline);
  Engine engine(graph, program);
  engine.attach(*trace);
  engine.run();
  trace->finish();

  ir::Model model(2);
  model.output("noise", model.generate("uniform", {Type::Float, {8}}));
  const bool hasCycles = ir::Session(model, {.target = {.tiles = 2}}).run().cycles() > 0;

  const auto kept = std::ranges::count(engine.readTensor<float>(y), 2.0F);
  const bool isTraced = timeline.str().find("dropout") != std::string::npos;
  const Verdict verdict = verifyCodelet("Dropout<float>", {.onlyCase = 50});
  return kept > 420 && kept < 580 && isTraced && hasCycles && !verdict.failure ? 0 : 1;
}

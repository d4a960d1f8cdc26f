#include "registry/job.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "registry/stopwatch.hpp"
#include "tilesim/sim/engine.hpp"
#include "tilesim/sim/float_mode.hpp"
#include "tilesim/sim/mapping.hpp"
#include "tilesim/sim/random.hpp"
#include "verify/golden_check.hpp"
#include "verify/guards.hpp"

namespace tilesim {
namespace {

void validate(const Job& job) {
  const Operation& operation = *job.operation;
  if (std::ranges::count(operation.types, job.type) == 0) {
    throw Error(fmt::format("{} takes {}, not {}", operation.name, describeTypes(operation),
                            nameOf(job.type)));
  }
}

/// A job's graph and program, and the tensors that the host writes and reads.
struct Plan {
  explicit Plan(const Job& job) : graph(job.target) {
    for (const Codelet& codelet : job.replacements) graph.addCodelet(codelet);
    for (std::size_t i = 0; i < job.inputs.size(); ++i) {
      inputs.push_back(
          addLinear(job.inputs[i].type(), job.inputs[i].shape(), job.operation->inputs.at(i)));
    }
    const Tensor reference =
        inputs.empty() ? addLinear(job.type, job.shape, "reference") : inputs[0];
    const Tensor seed = job.addPrologue(graph, main, !job.passesSeed());
    program::Sequence body;
    output = job.operation->build({graph, body, job.options, inputs, reference,
                                   job.passesSeed() ? &seed : nullptr, job.modifier});
    main.add(program::Repeat(job.repeat, std::move(body)));
  }

  Tensor addLinear(Type type, const Shape& shape, std::string_view name) {
    Tensor tensor = graph.addVariable(type, shape, std::string(name));
    mapTensorLinearly(graph, tensor);
    return tensor;
  }

  Graph graph;
  program::Sequence main;
  std::vector<Tensor> inputs;
  Tensor output;
};

}  // namespace

Tensor RunSettings::addPrologue(Graph& graph, program::Sequence& program, bool setsSeed) const {
  Tensor words = graph.addConstant(Type::UInt32, {2}, {seed & UINT32_MAX, seed >> 32}, "seed");
  graph.setTileMapping(words, 0);
  if (stochasticRounding || nanOnOverflow) {
    setFloatMode(graph, {.stochasticRounding = stochasticRounding, .nanOnOverflow = nanOnOverflow},
                 program);
  }
  if (setsSeed) setSeed(graph, words, modifier, program);
  return words;
}

JobResult runJob(const Job& job) {
  validate(job);
  const bool isStrict = job.verification == Verification::Strict;
  HostSeconds seconds;
  Stopwatch stopwatch;
  Plan plan(job);
  if (isStrict) plan.graph.setGuardBytes(kGuardBytes);
  Engine engine(plan.graph, plan.main, job.simulation);
  seconds.compile = stopwatch.lap();

  std::optional<Guards> guards;
  if (isStrict) guards.emplace(plan.graph, engine, plan.output);
  std::optional<GoldenCheck> check;
  if (job.verification != Verification::None) check.emplace(job, engine);
  for (std::size_t i = 0; i < plan.inputs.size(); ++i) {
    engine.writeTensor(plan.inputs[i], job.inputs[i].bytes());
  }
  for (Observer* observer : job.observers) engine.attach(*observer);

  stopwatch.lap();
  RunStatistics statistics = engine.run();
  seconds.simulate = stopwatch.lap();

  HostArray output(plan.output.elementType(), plan.output.shape());
  engine.readTensor(plan.output, output.bytes());

  std::optional<std::string> mismatch;
  if (check) {
    stopwatch.lap();
    mismatch = check->compare(output);
    if (guards && !mismatch) mismatch = guards->findDamage();
    seconds.verify = stopwatch.lap();
  }
  std::optional<RoundingReport> rounding;
  if (job.operation->report != nullptr && !isStrict) rounding = job.operation->report(job, output);
  return {std::move(output),     std::move(statistics), seconds,
          engine.code().globals, std::move(mismatch),   std::move(rounding)};
}

}  // namespace tilesim

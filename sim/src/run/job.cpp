#include "run/job.hpp"

#include "run/tile_streams.hpp"
#include "support/stopwatch.hpp"
#include "tilesim/sim/engine.hpp"
#include "tilesim/sim/float_mode.hpp"
#include "tilesim/sim/mapping.hpp"
#include "tilesim/sim/random.hpp"
#include "verify/golden_check.hpp"
#include "verify/guards.hpp"

namespace tilesim {
namespace {

/// A job's graph and program, and the tensors that the host writes and reads.
struct Plan {
  explicit Plan(const Job& job) : graph(job.target) {
    for (const Codelet& codelet : job.replacements) graph.addCodelet(codelet);
    for (std::size_t i = 0; i < job.inputs.size(); ++i) {
      inputs.push_back(
          addLinear(job.inputs[i].type(), job.inputs[i].shape(), job.operation->inputs.at(i)));
    }
    const Tensor reference = inputs.empty() ? graph.addReference(job.type, job.shape) : inputs[0];
    mapTensorLinearly(graph, reference);
    const Tensor seed = job.addPrologue(graph, main, job.setsSeed());
    program::Sequence body;
    output = job.operation->build({graph, body, job.options, inputs, reference,
                                   job.passesSeed() ? &seed : nullptr, job.modifier});
    main.add(program::Repeat(job.repeat, std::move(body)));
    if (job.verification == Verification::Strict) graph.setGuardBytes(kGuardBytes);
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

/// Whether the host goes through the inputs and the output after the run.
bool examinesArrays(const Job& job) {
  return job.verification != Verification::None || job.operation->report != nullptr;
}

/// Readies a new engine for a job's run, and afterwards verifies it.
class Trial {
 public:
  Trial(const Job& job, const Plan& plan, Engine& engine) : plan_(plan) {
    if (job.verification == Verification::Strict) guards_.emplace(plan.graph, engine, plan.output);
    if (job.verification != Verification::None) golden_.emplace(job, engine);
    for (std::size_t i = 0; i < plan.inputs.size(); ++i) {
      if (examinesArrays(job)) job.inputs[i].load();  // The file may change during the run.
      streamToTiles(job.inputs[i], engine, plan.inputs[i]);
    }
  }

  std::optional<Mismatch> verify(const HostArray& output) {
    if (!golden_) return std::nullopt;
    const std::optional<Mismatch> mismatch = golden_->compare(plan_.output, output);
    return mismatch || !guards_ ? mismatch : guards_->findDamage();
  }

 private:
  const Plan& plan_;
  std::optional<Guards> guards_;
  std::optional<GoldenCheck> golden_;
};

}  // namespace

Tensor RunSettings::addPrologue(Graph& graph, program::Sequence& program, bool setsSeed) const {
  graph.setSeeding(seeding);
  Tensor words = graph.addConstant(Type::UInt32, {2}, {seed & UINT32_MAX, seed >> 32}, "seed");
  graph.setTileMapping(words, 0);
  if (stochasticRounding || nanOnOverflow) {
    setFloatMode(graph, {.stochasticRounding = stochasticRounding, .nanOnOverflow = nanOnOverflow},
                 program);
  }
  if (setsSeed) setSeed(graph, words, modifier, program);
  return words;
}

RunStatistics RunSettings::watching(Engine& engine,
                                    const std::function<RunStatistics()>& run) const {
  for (Observer* observer : observers) engine.attach(*observer);
  if (findings == nullptr) return run();
  const Checker checker(engine);
  try {
    RunStatistics statistics = run();
    *findings = checker.findings();
    return statistics;
  } catch (const Error&) {
    *findings = checker.findings();
    throw;
  }
}

RunStatistics RunSettings::runOn(Engine& engine) const {
  return watching(engine, [&] { return engine.run(); });
}

std::vector<TensorType> Job::operandTypes() const {
  std::vector<TensorType> types = {{type, shape}};
  for (std::size_t i = 1; i < inputs.size(); ++i)
    types.push_back({inputs[i].type(), inputs[i].shape()});
  return types;
}

JobResult runJob(const Job& job) {
  checkType(*job.operation, job.type);
  HostSeconds seconds;
  Stopwatch stopwatch;
  const Plan plan(job);
  Engine engine(plan.graph, plan.main, job.simulation);
  seconds.compile = stopwatch.lap();

  Trial trial(job, plan, engine);
  stopwatch.lap();
  RunStatistics statistics = job.runOn(engine);
  seconds.simulate = stopwatch.lap();

  JobResult result{HostArray(plan.output.elementType(), plan.output.shape()), std::move(statistics),
                   seconds, engine.code().globals};
  result.activity = {result.statistics, engine.code()};
  result.activity.roundsStochastically &= job.stochasticRounding;
  if (job.streamsOutput && !examinesArrays(job)) {
    result.output = leaveOnTiles(std::move(engine), plan.output);
    return result;
  }
  engine.readTensor(plan.output, result.output.bytes());
  if (job.operation->report != nullptr && job.verification != Verification::Strict) {
    result.rounding = job.operation->report(job, result.output);
  }
  if (job.verification == Verification::None) return result;

  stopwatch.lap();
  if (const std::optional<Mismatch> mismatch = trial.verify(result.output)) {
    engine = Engine(plan.graph, plan.main, job.simulation);
    const Trial again(job, plan, engine);
    result.mismatch = explain(*mismatch, engine);
  }
  result.seconds.verify = stopwatch.lap();
  return result;
}

}  // namespace tilesim

#include "run/model_job.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "graph/capacity.hpp"
#include "support/stopwatch.hpp"
#include "verify/golden_check.hpp"
#include "verify/golden_run.hpp"

namespace tilesim {
namespace {

ir::SessionOptions sessionOptions(const ModelJob& job) {
  return {.target = job.target,
          .simulation = job.simulation,
          .floatMode = {.stochasticRounding = job.stochasticRounding,
                        .nanOnOverflow = job.nanOnOverflow},
          .seed = job.seed,
          .modifier = job.modifier,
          .rngState = job.replicas.rngState,
          .passes = job.repeat,
          .network = job.replicas.network,
          .seeding = job.seeding};
}

Shape outputShape(const ModelJob& job, const ir::Value& value) {
  Shape shape = value.shape();
  if (job.replicas.count > 1) shape.insert(shape.begin(), job.replicas.count);
  return shape;
}

/// Before the run, so that none is wasted.
void checkOutputsFit(const ModelJob& job, const ir::ModelData& model) {
  std::uint64_t bytes = 0;
  for (const auto& [name, value] : model.outputs) {
    bytes += countElements(outputShape(job, value)) * sizeOf(value.type());
    checkFitsHost(bytes);
  }
}

bool isBroadcast(const ModelJob::Input& input) { return input.array->size() == input.value.size(); }

std::span<const std::byte> bytesFor(const ModelJob::Input& input, std::size_t replica) {
  const std::size_t bytes = input.value.size() * sizeOf(input.value.type());
  return input.array->bytes().subspan(isBroadcast(input) ? 0 : replica * bytes, bytes);
}

void writeInputs(const ModelJob& job, ir::Execution& execution) {
  for (const ModelJob::Input& input : job.inputs) {
    if (isBroadcast(input)) {
      execution.write(input.value, input.array->bytes(), std::nullopt);
      continue;
    }
    for (unsigned replica = 0; replica < job.replicas.count; ++replica) {
      execution.write(input.value, bytesFor(input, replica), replica);
    }
  }
  if (job.replicas.randomStates) execution.setRandomStates(*job.replicas.randomStates);
}

std::optional<std::string> compareWithGolden(const ModelJob& job, const ir::Execution& execution,
                                             const ModelResult& result) {
  ir::GoldenRun golden(execution, goldenParameters(job));
  for (const ModelJob::Input& input : job.inputs) {
    for (unsigned r = 0; r < job.replicas.count; ++r)
      golden.write(input.value, bytesFor(input, r), r);
  }
  if (job.replicas.randomStates) golden.setRandomStates(*job.replicas.randomStates);
  golden.run();

  for (std::size_t i = 0; i < result.outputs.size(); ++i) {
    const auto& [name, array] = result.outputs[i];
    const std::vector<std::byte> expected = golden.read(execution.model().outputs[i].value);
    if (const auto text = describeDifferences(array, expected, "the golden model")) {
      return fmt::format("in '{}', {}", name, *text);
    }
  }
  const std::vector<ir::RandomState> states = golden.randomStates();
  const auto other = std::ranges::mismatch(states, result.randomStates).in1;
  if (other == states.end()) return std::nullopt;
  return fmt::format("the generators or seeds of replica {} do not end as the golden model's do",
                     other - states.begin());
}

}  // namespace

Shape shapeOnOneReplica(const HostArray& array, unsigned replicas) {
  const Shape& shape = array.shape();
  if (replicas == 1) return shape;
  if (shape.empty() || shape[0] != replicas) {
    throw Error(fmt::format("its shape is {}, and the first axis must be that of the {} replicas",
                            describeShape(shape), replicas));
  }
  return {shape.begin() + 1, shape.end()};
}

ModelResult runModelJob(const ModelJob& job) {
  ModelResult result;
  Stopwatch stopwatch;
  ir::Execution execution(job.model, sessionOptions(job));
  checkOutputsFit(job, execution.model());
  result.seconds.compile = stopwatch.lap();
  result.labels = execution.labelling().labels;
  if (!result.labels.empty() && job.replicas.rngState == ir::RngState::Managed) {
    result.warnings = execution.equality().warnings;
  }
  for (const ir::Region& region : execution.model().regions) {
    for (const ir::Node& node : region.nodes) {
      const auto* apply = std::get_if<ir::Apply>(&node.kind);
      if (apply == nullptr || node.name.empty()) continue;
      for (const std::string& note :
           notesOnRanges(*apply->operation, apply->options, apply->reference.type)) {
        result.warnings.push_back(fmt::format("{}: {}", node.name, note.substr(2)));
      }
    }
  }

  writeInputs(job, execution);

  // A rank that could not get this far says so now, and not after the others have simulated.
  Network& network = execution.replicas().network();
  network.exchange(std::vector<std::string>(network.size()));
  const bool leads = network.rank() == 0;
  const auto run = [&] { return execution.run(); };
  stopwatch.lap();
  result.statistics = leads ? job.watching(execution.replicas()[0], run) : run();
  result.seconds.simulate = stopwatch.lap();
  if (leads) result.activity = {result.statistics, execution.replicas()[0].code()};
  result.activity.roundsStochastically &= job.stochasticRounding;
  result.activity.hasReplicas = job.replicas.count > 1;

  for (const auto& [name, value] : execution.model().outputs) {
    const std::vector<std::byte> bytes = execution.read(value);
    if (!leads) continue;
    HostArray array(value.type(), outputShape(job, value));
    std::ranges::copy(bytes, array.bytes().begin());
    result.outputs.push_back({name, std::move(array)});
  }
  if (job.verifies || job.replicas.wantsRandomStates)
    result.randomStates = execution.randomStates();
  stopwatch.lap();
  if (job.verifies && leads) result.mismatch = compareWithGolden(job, execution, result);
  result.seconds.verify = stopwatch.lap();
  return result;
}

ModelJob replicate(const std::shared_ptr<const Job>& job, const ReplicaSettings& replicas,
                   unsigned perReplica) {
  const Operation& operation = *job->operation;
  ModelJob all{
      *job, replicas, ir::Model(replicas.count), {}, job->verification != Verification::None};
  const auto addInput = [&](std::string_view name, std::shared_ptr<const HostArray> array,
                            bool isOwn) {
    const TensorType type{array->type(), shapeOnOneReplica(*array, isOwn ? replicas.count : 1)};
    const ir::Value value = all.model.input(std::string(name), type,
                                            isOwn ? ir::Spread::PerReplica : ir::Spread::Broadcast);
    all.inputs.push_back({value, std::move(array)});
    return value;
  };

  ir::ValueList inputs;
  for (std::size_t i = 0; i < job->inputs.size(); ++i) {
    inputs.push_back(
        addInput(operation.inputs[i], {job, &job->inputs[i]}, (perReplica >> i & 1) != 0));
  }
  ir::Seed seed;
  // The stored seed, as it is: so it is saved with the states, and every pass gives the same bits.
  if (operation.takesSeed) seed = ir::Execution::dataOf(all.model).seeds.front().value;
  const Settings& options = job->options.settings();
  all.model.output(std::string(kOutputName),
                   inputs.empty()
                       ? all.model.generate(operation.name, {job->type, job->shape}, options, seed)
                       : all.model.apply(operation.name, inputs, options, seed));
  return all;
}

}  // namespace tilesim

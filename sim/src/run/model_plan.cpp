// The plan of a model, and so of an operation.

#include <algorithm>

#include <fmt/core.h>

#include "engine/chip_state.hpp"
#include "graph/graph_data.hpp"
#include "ir/execution.hpp"
#include "run/plan.hpp"
#include "verify/golden_run.hpp"

namespace tilesim {
namespace {

/// The node of the main graph whose result is that array, if nothing changes it afterwards.
const ir::Node* writerOf(const ir::ModelData& model, const ir::Array& array) {
  if (array.isAssigned) return nullptr;
  for (const ir::Node& node : model.regions[ir::kMainRegion].nodes) {
    if (std::holds_alternative<ir::Apply>(node.kind) && &model.arrayOf(*node.output) == &array) {
      return &node;
    }
  }
  return nullptr;
}

/// The same for a value, which must be all of its array.
const ir::Node* producerOf(const ir::ModelData& model, const ir::Value& value) {
  const ir::Array& array = model.arrayOf(value);
  return array.size == value.size() ? writerOf(model, array) : nullptr;
}

/// A product may stay inside a larger variable, whose padding its codelets write.
bool fillsItsVariable(const Graph& graph, const Tensor& tensor) {
  bool fills = true;
  Views::forEachRun(
      tensor, {0, std::min<std::size_t>(tensor.numElements(), 1)}, [&](const Run& run) {
        fills = GraphData::of(graph).variables[run.variable].elements == tensor.numElements();
      });
  return fills;
}

class ModelPlan final : public Plan {
 public:
  ModelPlan(const Job& job, const RunSettings& settings, const ModelWork& work)
      : job_(job),
        work_(work),
        session_(work.model, {.target = settings.target,
                              .simulation = settings.simulation,
                              .floatMode = settings.floatMode,
                              .seed = settings.seed,
                              .modifier = settings.modifier,
                              .rngState = settings.rngState,
                              .passes = settings.repeat,
                              .network = settings.network,
                              .seeding = settings.seeding,
                              .replacements = work.replacements,
                              .guardBytes = settings.isStrict ? kGuardBytes : 0}),
        execution_(ir::Execution::of(session_)) {
    for (const auto& [value, array] : work.inputs) {
      inputs.push_back({execution_.tensorOf(value), array});
    }
    for (const auto& [name, value] : execution_.model.outputs) {
      const Tensor tensor = execution_.tensorOf(value);
      const bool isGuarded = settings.isStrict && producerOf(execution_.model, value) != nullptr &&
                             fillsItsVariable(execution_.lowering.graph(), tensor);
      outputs.push_back({tensor, isGuarded, isGuarded});
    }
    if (work.randomStates) session_.setRandomStates(*work.randomStates);
    if (settings.isOnOpenChip) {
      setControlWord(execution_.replicas[0], settings.target, controlWordOf(settings.floatMode));
      execution_.next = ir::Lowering::LaterRun;
    }
  }

  const Graph& graph() const override { return execution_.lowering.graph(); }
  Replicas& chips() override { return execution_.replicas; }

  Result run() override {
    Result result{.statistics = session_.run(), .labels = session_.labels()};
    if (!result.labels.empty() && job_.settings.rngState == ir::RngState::Managed) {
      result.notes = session_.warnings();
    }
    if (job_.settings.wantsRandomStates) result.randomStates = session_.randomStates();
    if (job_.settings.verifies) finalStates_ = execution_.randomStates(ir::Execution::HeldSlots);
    return result;
  }

  std::optional<Mismatch> compareWithGolden(const Result& result) override {
    ir::GoldenRun golden(execution_);
    for (const auto& [value, array] : work_.inputs) {
      const std::size_t stride = array->size() == value.size() ? 0 : value.size();
      for (std::size_t r = 0; r < chips().count(); ++r) {
        golden.write(value, array->bytes().subspan(r * stride * sizeOf(value.type())), r);
      }
    }
    if (work_.randomStates) golden.setRandomStates(*work_.randomStates);
    golden.run();

    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const std::span<const std::byte> expected = golden.read(execution_.model.outputs[i].value);
      const Expectation expectation{"the golden model", expected, result.outputs[i].type(),
                                    work_.goldenTolerance};
      if (auto mismatch = compareOutput(job_, *this, result, i, expectation)) return mismatch;
    }
    return golden.compareStates(finalStates_);
  }

 private:
  const Job& job_;
  const ModelWork& work_;
  ir::Session session_;
  ir::Execution& execution_;
  std::vector<ir::RandomState> finalStates_;
};

}  // namespace

std::unique_ptr<Plan> compile(const Job& job, const RunSettings& settings, const ModelWork& work) {
  return std::make_unique<ModelPlan>(job, settings, work);
}

std::optional<RoundedOutput> findRoundedOutput(const ModelWork& work) {
  const ir::ModelData& model = ir::ModelData::of(work.model);
  for (std::size_t i = 0; i < model.outputs.size(); ++i) {
    // With any side output after it, it must be all that the operation made.
    const ir::Value& output = model.outputs[i].value;
    const ir::Array& array = model.arrayOf(output);
    const ir::Node* node = writerOf(model, array);
    const auto* apply = node != nullptr ? &std::get<ir::Apply>(node->kind) : nullptr;
    if (apply == nullptr || apply->operation->report == nullptr) continue;
    RoundedOutput rounded{i, apply->operation, &apply->options};
    rounded.hasSideOutput = apply->operation->sideOutput && i + 1 < model.outputs.size() &&
                            &model.arrayOf(model.outputs[i + 1].value) == &array;
    if (!rounded.hasSideOutput && output.size() != array.size) continue;
    for (const ir::Value& input : node->inputs) {
      for (const auto& [value, elements] : work.inputs) {
        if (&model.arrayOf(value) == &model.arrayOf(input) && value.size() == input.size()) {
          rounded.inputs.emplace_back(elements, input.shape());
        }
      }
    }
    if (rounded.inputs.size() == node->inputs.size()) return rounded;
  }
  return std::nullopt;
}

Shape shapeOnOneReplica(const HostArray& array, unsigned replicas) {
  const Shape& shape = array.shape();
  if (replicas == 1) return shape;
  if (shape.empty() || shape[0] != replicas) {
    throw Error(fmt::format("its shape is {}, and the first axis must be that of the {} replicas",
                            describeShape(shape), replicas));
  }
  return {shape.begin() + 1, shape.end()};
}

Job operationJob(const RunSettings& settings, const Operation& given, const OptionValues& options,
                 const TensorType& reference, std::span<const Argument> operands) {
  const Operation& operation = settings.isOnOpenChip ? withoutSeed(given) : given;
  ModelWork work{ir::Model(settings.replicas)};
  ir::ModelData& model = ir::ModelData::of(work.model);
  model.allowsQuarter = true;
  ir::ValueList inputs;
  for (const auto& [array, isPerReplica] : operands) {
    inputs.push_back(work.model.input(
        std::string(operation.inputs.at(inputs.size())),
        {array->type(), shapeOnOneReplica(*array, isPerReplica ? settings.replicas : 1)},
        isPerReplica ? ir::Spread::PerReplica : ir::Spread::Broadcast));
    work.inputs.push_back({inputs.back(), array});
  }
  // The stored seed, as it is: so it is saved with the states, and every pass gives the same bits.
  const ir::Seed seed = operation.takesSeed ? ir::Seed(model.seeds.front().value) : ir::Seed();
  const ir::ValueList results = model.applyForAll(operation, inputs, reference, options, seed);
  std::vector<Job::Output> outputs = {{std::string(kOutputName)}};
  if (operation.sideOutput) outputs.push_back({std::string(operation.sideOutput->name)});
  for (std::size_t i = 0; i < outputs.size(); ++i) work.model.output(outputs[i].name, results[i]);
  return {.settings = settings,
          .work = std::move(work),
          .outputs = std::move(outputs),
          .operation = std::string(operation.name),
          .options = options.settings(),
          .subject = fmt::format("{}: {} {}", operation.name, nameOf(reference.type),
                                 describeShape(reference.shape))};
}

}  // namespace tilesim

#include <algorithm>
#include <random>

#include <fmt/core.h>

#include "run/harness.hpp"
#include "tilesim/sim/verify.hpp"
#include "verify/cases.hpp"
#include "verify/golden_run.hpp"

namespace tilesim {
namespace {

/// What the longest case may fill of its enlarged tile. Lists of spans may need a second copy.
constexpr std::size_t kRoomForTensors = 768 * std::size_t{1024};

struct NamedField {
  std::string_view name;
  TensorField field;
};

/// Presents a user's codelet to the harness as operations: one for each output, since a job has
/// one.
class TestAdapter {
 public:
  explicit TestAdapter(const CodeletTest& test) : test_(test) {
    test.codelet.validate();
    for (const auto& [name, value] : test.values) test.codelet.fieldIndex(name);
    for (const Field& field : test.codelet.fields) classify(field);
    require(test.golden != nullptr, "has no golden function");
    require(!outputs_.empty(), "has no output or in-out field");
  }

  Verdict run(VerifyOptions options) const {
    std::vector<Operation> operations;
    operations.reserve(outputs_.size());
    std::vector<std::string> names;
    names.reserve(outputs_.size());
    Campaign campaign{
        .codelet = test_.codelet.name,
        .maxElements = std::min(test_.maxElements, kRoomForTensors / bytesPerElement_),
        .stochasticRounding = test_.stochasticRounding,
        .makeInputs = std::bind_front(&TestAdapter::makeInputs, this)};
    for (const NamedField& output : outputs_) {
      const std::string& name = names.emplace_back(fmt::format("'{}'", output.name));
      const Operation& operation = operations.emplace_back(operationFor(output, name));
      campaign.routes.push_back({&operation, &operation.checks.front()});
    }
    options.replacements.push_back(test_.codelet);
    return runCampaign(campaign, options);
  }

 private:
  void require(bool holds, std::string_view problem) const {
    if (!holds) throw Error(fmt::format("the test of codelet {} {}", test_.codelet.name, problem));
  }

  void classify(const Field& field) {
    const auto* tensor = std::get_if<TensorField>(&field.kind);
    if (tensor == nullptr) return;
    require(tensor->type != Type::Quarter, fmt::format("must declare '{}' as uint8", field.name));
    if (test_.values.contains(field.name)) {
      return require(tensor->access == Access::Input,
                     fmt::format("gives a value to the output '{}'", field.name));
    }
    if (tensor->access != Access::Output) inputs_.push_back({field.name, *tensor});
    if (tensor->access != Access::Input) outputs_.push_back({field.name, *tensor});
    bytesPerElement_ += sizeOf(tensor->type);
  }

  Operation operationFor(const NamedField& output, std::string_view name) const {
    const Type type = (inputs_.empty() ? outputs_ : inputs_).front().field.type;
    Operation operation{
        .name = name,
        .types = {type},
        .build = [this, output](const BuildCall& call) { return build(call).at(output.name); },
        .golden = [this, output](const GoldenCall& call) { return runGolden(call, output); },
        .checks = {{test_.codelet.name, type}},
        .result =
            [output](const OptionValues&, std::span<const TensorType> operands) {
              return TensorType{output.field.type, operands[0].shape};
            }};
    for (const NamedField& input : inputs_) operation.inputs.push_back(input.name);
    return operation;
  }

  std::vector<HostArray> makeInputs(const Shape& shape, std::uint64_t seed) const {
    std::mt19937_64 random(seed);
    std::vector<HostArray> arrays;
    GoldenTensors tensors;
    for (const auto& [name, field] : inputs_) {
      tensors.emplace(name,
                      toGolden(arrays.emplace_back(awkwardValues(field.type, shape, random))));
    }
    if (!test_.adjustInputs) return arrays;
    test_.adjustInputs(tensors);
    for (std::size_t i = 0; i < arrays.size(); ++i) {
      const golden::Array adjusted = take(tensors, inputs_[i], arrays[i].size());
      std::ranges::copy(adjusted.bytes(), arrays[i].bytes().begin());
    }
    return arrays;
  }

  golden::Array runGolden(const GoldenCall& call, const NamedField& output) const {
    GoldenTensors tensors;
    for (std::size_t i = 0; i < inputs_.size(); ++i)
      tensors.emplace(inputs_[i].name, call.inputs[i]);
    for (const auto& [name, field] : outputs_) {
      tensors.emplace(name, golden::Array(toGolden(field.type), call.shape));
    }
    test_.golden(call.chip, call.layout, tensors);
    return take(tensors, output, countElements(call.shape));
  }

  /// The user's function could have put anything there.
  golden::Array take(GoldenTensors& tensors, const NamedField& wanted, std::size_t size) const {
    const auto found = tensors.find(wanted.name);
    require(found != tensors.end() && found->second.type() == toGolden(wanted.field.type) &&
                found->second.size() == size,
            fmt::format("must leave '{}' as {} elements of {}", wanted.name, size,
                        nameOf(wanted.field.type)));
    return std::move(found->second);
  }

  std::map<std::string_view, Tensor> build(const BuildCall& call) const {
    Graph& graph = call.graph;
    const TileMapping mapping = graph.getTileMapping(call.reference);
    std::map<std::string_view, Tensor> tensors;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      graph.setTileMapping(call.inputs[i], mapping);
      tensors.emplace(inputs_[i].name, call.inputs[i]);
    }
    for (const auto& [name, field] : outputs_) {
      if (tensors.contains(name)) continue;
      tensors.emplace(name, graph.clone(field.type, call.reference, std::string(name)));
    }

    const ComputeSet computeSet = graph.addComputeSet(test_.codelet.name);
    for (unsigned tile = 0; tile < mapping.size(); ++tile) {
      if (mapping[tile].empty()) continue;
      const VertexRef vertex = graph.addVertex(computeSet, test_.codelet.name);
      graph.setTileMapping(vertex, tile);
      for (const auto& [name, tensor] : tensors) {
        connect(graph, vertex[std::string(name)], tensor.select(mapping[tile]));
      }
      for (const auto& [name, value] : test_.values) give(graph, vertex[name], value, tile);
      if (test_.countField.empty()) continue;
      graph.setInitialValue(vertex[test_.countField],
                            call.reference.select(mapping[tile]).numElements());
    }
    call.program.add(program::Execute{computeSet});
    return tensors;
  }

  const TensorField* tensorField(const FieldRef& field) const {
    const Codelet& codelet = test_.codelet;
    return std::get_if<TensorField>(&codelet.fields[codelet.fieldIndex(field.field)].kind);
  }

  /// A list of spans gets two, so that its loop is run.
  void connect(Graph& graph, const FieldRef& field, const Tensor& tensor) const {
    if (tensorField(field)->layout != Layout::SpanList) return graph.connect(field, tensor);
    const std::size_t size = tensor.numElements();
    if (size == 1) return graph.connect(field, std::vector{tensor});
    graph.connect(field, std::vector{tensor.slice(0, size / 2), tensor.slice(size / 2, size)});
  }

  void give(Graph& graph, const FieldRef& field, const Values& value, unsigned tile) const {
    const TensorField* const tensor = tensorField(field);
    if (tensor == nullptr) return graph.setInitialValue(field, value);
    const Tensor constant = graph.addConstant(tensor->type, {1}, value, field.field);
    graph.setTileMapping(constant, tile);
    connect(graph, field, constant);
  }

  const CodeletTest& test_;
  std::vector<NamedField> inputs_;  // An in-out field is in both.
  std::vector<NamedField> outputs_;
  std::size_t bytesPerElement_ = 0;
};

}  // namespace

Verdict verifyCodelet(const CodeletTest& test, const VerifyOptions& options) {
  return TestAdapter(test).run(options);
}

}  // namespace tilesim


#include <algorithm>
#include <random>
#include <ranges>

#include <fmt/core.h>

#include "run/harness.hpp"
#include "run/vertex_state.hpp"
#include "support/text.hpp"
#include "tilesim/sim/mapping.hpp"
#include "verify/cases.hpp"
#include "verify/golden_run.hpp"

namespace tilesim {
namespace {

/// What the longest case may fill of its enlarged tile. Lists of spans may need a second copy.
constexpr std::size_t kRoomForTensors = 768 * std::size_t{1024};

struct TestedTensor {
  std::string_view name;
  Type type;
  Access access;
};

/// What each vertex has of each tensor, by the tensor's name.
using PartsByName = std::map<std::string_view, TileParts>;
/// Fills in the fields of a case's vertices. The intervals are their shares of the case's length.
using Binder = std::function<void(Graph&, std::span<const VertexRef>, const PartsByName&,
                                  std::span<const Interval>)>;

/// Presents a user's codelet to the harness as operations: one for each output, since a job has
/// one.
class TestAdapter {
 public:
  TestAdapter(const CodeletTest& test, std::span<const TestedTensor> tensors, Binder bind)
      : test_(test), bind_(std::move(bind)) {
    for (const TestedTensor& tensor : tensors) classify(tensor);
    for (const auto& [name, length] : test.lengths) {
      const bool isVaried = std::ranges::count(tensors, name, &TestedTensor::name) > 0;
      require(isVaried && length && !test.values.contains(name),
              fmt::format("gives a length to '{}', which must be a tensor without a value", name));
    }
    require(test.golden != nullptr, "has no golden function");
    require(!outputs_.empty(), "has no output or in-out field");
    require(test.rtol >= 0 && test.atol >= 0, "has a tolerance that is not 0 or more");
  }

  Verdict run(VerifyOptions options) const {
    Campaign campaign{.codelet = test_.codelet.name,
                      .maxElements = mostElements(),
                      .stochasticRounding = test_.stochasticRounding,
                      .traps = test_.traps,
                      .paddingWithTraps = test_.nanPadding ? Filler::SignallingNans : Filler::Zeros,
                      .ignored = {test_.ignore.begin(), test_.ignore.end()},
                      .makeInputs = std::bind_front(&TestAdapter::makeInputs, this)};
    if (test_.rtol != 0 || test_.atol != 0) campaign.tolerance = {test_.rtol, test_.atol};

    Names names;
    for (const TestedTensor& output : outputs_) names.push_back(fmt::format("'{}'", output.name));
    std::vector<Operation> operations;
    operations.reserve(names.size());
    for (const std::string& name : names) {
      Operation& operation = operations.emplace_back(Operation{
          .name = name, .types = {leadingType()}, .checks = {{test_.codelet.name, leadingType()}}});
      for (const TestedTensor& input : inputs_) operation.inputs.push_back(input.name);
      campaign.routes.push_back({&operation, &operation.checks.front()});
    }
    campaign.fit = [&](Operation& operation, const CaseSize& size) {
      fit(operation, outputs_[std::ranges::find(names, operation.name) - names.begin()], size);
    };
    options.replacements.push_back(test_.codelet);
    return runCampaign(campaign, options);
  }

 private:
  using Shares = std::vector<Interval>;

  void require(bool holds, std::string_view problem) const {
    if (!holds) throw Error(fmt::format("the test of codelet {} {}", test_.codelet.name, problem));
  }

  void classify(const TestedTensor& tensor) {
    require(tensor.type != Type::Quarter, fmt::format("must declare '{}' as uint8", tensor.name));
    if (test_.values.contains(tensor.name)) {
      constants_.push_back(tensor);
      return require(tensor.access == Access::Input,
                     fmt::format("gives a value to the output '{}'", tensor.name));
    }
    if (tensor.access != Access::Output) inputs_.push_back(tensor);
    if (tensor.access != Access::Input) outputs_.push_back(tensor);
    varied_.push_back(tensor);
  }

  Type leadingType() const { return (inputs_.empty() ? outputs_ : inputs_).front().type; }

  std::size_t lengthOf(const TestedTensor& tensor, std::size_t elements) const {
    const auto found = test_.lengths.find(tensor.name);
    if (found == test_.lengths.end()) return elements;
    return std::min(found->second(elements), kRoomForTensors + 1);  // So that no sum overflows.
  }

  std::size_t mostElements() const {
    const auto fits = [&](std::size_t elements) {
      std::size_t bytes = 0;
      for (const TestedTensor& each : varied_)
        bytes += lengthOf(each, elements) * sizeOf(each.type);
      return bytes <= kRoomForTensors;
    };
    const auto lengths =
        std::views::iota(std::size_t{1}, std::min(test_.maxElements, kRoomForTensors) + 1);
    const auto most =
        static_cast<std::size_t>(std::ranges::partition_point(lengths, fits) - lengths.begin());
    require(most > 0 || test_.maxElements == 0, "has lengths that no tile has room for");
    return most;
  }

  /// Of the case's length, for each tile that runs a vertex.
  Shares sharesOf(const CaseSize& size) const {
    Shares shares;
    for (const std::vector<Interval>& onTile :
         calcLinearTileMapping({.tiles = size.tiles}, leadingType(), size.elements)) {
      shares.insert(shares.end(), onTile.begin(), onTile.end());
    }
    return shares;
  }

  Shares sharesOf(const TestedTensor& tensor, const Shares& leading) const {
    Shares shares;
    for (const Interval share : leading) {
      const std::size_t begin = sizeOfAll(shares);
      shares.push_back({begin, begin + lengthOf(tensor, share.size())});
    }
    return shares;
  }

  static std::size_t sizeOfAll(const Shares& shares) {
    return shares.empty() ? 0 : shares.back().end;
  }
  Shape shapeOf(const TestedTensor& tensor, const Shares& leading) const {
    return {sizeOfAll(sharesOf(tensor, leading))};
  }

  void fit(Operation& operation, const TestedTensor& output, const CaseSize& size) const {
    const Shares shares = sharesOf(size);
    operation.build = [=, this](const BuildCall& call) {
      return build(call, shares).at(output.name);
    };
    operation.golden = [=, this](const GoldenCall& call) {
      return runGolden(call, shares, output);
    };
    operation.result = [result = TensorType{output.type, shapeOf(output, shares)}](auto&, auto) {
      return result;
    };
  }

  std::vector<HostArray> makeInputs(const CaseSize& size, std::uint64_t seed, bool traps) const {
    std::mt19937_64 random(seed);
    std::vector<HostArray> arrays;
    GoldenTensors tensors;
    const Shares shares = sharesOf(size);
    for (const TestedTensor& input : inputs_) {
      arrays.push_back(
          (traps ? plainValues : awkwardValues)(input.type, shapeOf(input, shares), random));
      tensors.emplace(input.name, toGolden(arrays.back()));
    }
    if (!test_.adjustInputs) return arrays;
    test_.adjustInputs(tensors);
    for (std::size_t i = 0; i < arrays.size(); ++i) {
      const golden::Array adjusted = take(tensors, inputs_[i], arrays[i].size());
      std::ranges::copy(adjusted.bytes(), arrays[i].bytes().begin());
    }
    return arrays;
  }

  golden::Array runGolden(const GoldenCall& call, const Shares& shares,
                          const TestedTensor& output) const {
    GoldenTensors tensors;
    for (std::size_t i = 0; i < inputs_.size(); ++i)
      tensors.emplace(inputs_[i].name, call.inputs[i]);
    for (const TestedTensor& each : outputs_) {
      tensors.emplace(each.name, golden::Array(toGolden(each.type), shapeOf(each, shares)));
    }
    golden::Layout layout(call.chip.parameters().tiles);
    for (std::size_t tile = 0; tile < shares.size(); ++tile) {
      layout[tile] = {{shares[tile].begin, shares[tile].end}};
    }
    test_.golden(call.chip, layout, tensors);
    return take(tensors, output, shapeOf(output, shares).front());
  }

  /// The user's function could have put anything there.
  golden::Array take(GoldenTensors& tensors, const TestedTensor& wanted, std::size_t size) const {
    const auto found = tensors.find(wanted.name);
    require(found != tensors.end() && found->second.type() == toGolden(wanted.type) &&
                found->second.size() == size,
            fmt::format("must leave '{}' as {} elements of {}", wanted.name, size,
                        nameOf(wanted.type)));
    return std::move(found->second);
  }

  std::map<std::string_view, Tensor> build(const BuildCall& call, const Shares& shares) const {
    Graph& graph = call.graph;
    std::map<std::string_view, Tensor> tensors;
    for (std::size_t i = 0; i < inputs_.size(); ++i)
      tensors.emplace(inputs_[i].name, call.inputs[i]);
    PartsByName parts;
    for (const TestedTensor& each : varied_) {
      if (each.access == Access::Output) {
        tensors.emplace(
            each.name, graph.addVariable(each.type, shapeOf(each, shares), std::string(each.name)));
      }
      parts[each.name] = tensors.at(each.name).slices(sharesOf(each, shares));
    }
    for (const TestedTensor& each : constants_) {
      const Values& value = test_.values.find(each.name)->second;
      std::generate_n(std::back_inserter(parts[each.name]), shares.size(), [&] {
        return graph.addConstant(each.type, {1}, value, std::string(each.name));
      });
    }

    const ComputeSet computeSet = graph.addComputeSet(test_.codelet.name);
    std::vector<VertexRef> vertices;
    for (unsigned tile = 0; tile < shares.size(); ++tile) {
      graph.setTileMapping(vertices.emplace_back(graph.addVertex(computeSet, test_.codelet.name)),
                           tile);
      for (const auto& [name, onTiles] : parts) graph.setTileMapping(onTiles[tile], tile);
    }
    bind_(graph, vertices, parts, shares);
    call.program.add(program::Execute{computeSet});
    return tensors;
  }

  const CodeletTest& test_;
  Binder bind_;
  std::vector<TestedTensor> constants_;  // Inputs that are one given element.
  std::vector<TestedTensor> varied_;     // The rest, which are in one of these or both:
  std::vector<TestedTensor> inputs_;
  std::vector<TestedTensor> outputs_;
};

/// A list of spans gets two, so that its loop is run.
void connectInHalves(Graph& graph, const FieldRef& field, const Tensor& tensor) {
  const std::size_t size = tensor.numElements();
  if (size == 1) return graph.connect(field, std::vector{tensor});
  graph.connect(field, std::vector{tensor.slice(0, size / 2), tensor.slice(size / 2, size)});
}

void bindFields(const CodeletTest& test, Graph& graph, std::span<const VertexRef> vertices,
                const PartsByName& parts, std::span<const Interval> shares) {
  for (std::size_t tile = 0; tile < vertices.size(); ++tile) {
    for (const auto& [name, kind] : test.codelet.fields) {
      const FieldRef field = vertices[tile][name];
      if (const auto* tensor = std::get_if<TensorField>(&kind)) {
        const Tensor& part = parts.at(name)[tile];
        tensor->layout == Layout::SpanList ? connectInHalves(graph, field, part)
                                           : graph.connect(field, part);
      } else if (const auto value = test.values.find(name); value != test.values.end()) {
        graph.setInitialValue(field, value->second);
      }
    }
    if (test.countField.empty()) continue;
    graph.setInitialValue(vertices[tile][test.countField], shares[tile].size());
  }
}

}  // namespace

Verdict verifyCodelet(const CodeletTest& test, const VerifyOptions& options) {
  test.codelet.validate();
  for (const auto& [name, value] : test.values) test.codelet.fieldIndex(name);
  std::vector<TestedTensor> tensors;
  for (const Field& field : test.codelet.fields) {
    if (const auto* tensor = std::get_if<TensorField>(&field.kind))
      tensors.push_back({field.name, tensor->type, tensor->access});
  }
  return TestAdapter(test, tensors, std::bind_front(bindFields, std::cref(test))).run(options);
}

Verdict verifyCodelet(const CodeletTest& test, const VertexState& state,
                      std::span<const CodeletBuffer> buffers, const VerifyOptions& options) {
  std::vector<TestedTensor> tensors;
  for (const CodeletBuffer& each : buffers) {
    tensors.push_back({each.name, each.declared.type, each.access()});
  }
  const auto bind = [&](Graph& graph, std::span<const VertexRef> vertices, const PartsByName& parts,
                        std::span<const Interval> /*shares*/) {
    std::vector<TileParts> inOrder;
    for (const CodeletBuffer& each : buffers) inOrder.push_back(parts.at(each.name));
    bindState(graph, test.codelet, vertices, state, buffers, inOrder);
  };
  return TestAdapter(test, tensors, bind).run(options);
}

}  // namespace tilesim

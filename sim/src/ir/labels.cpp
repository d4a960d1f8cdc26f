#include "ir/labels.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace tilesim::ir {
namespace {

bool draws(const Node& node, bool stochasticRounding) {
  if (const auto* apply = std::get_if<Apply>(&node.kind)) {
    return apply->operation->draws(apply->options, apply->reference.type, stochasticRounding);
  }
  const auto* collective = std::get_if<Collective>(&node.kind);
  return collective != nullptr && collective->kind != Collective::Kind::AllGather &&
         drawsToRoundHalves({}, node.output->type(), stochasticRounding);
}

class Labeller {
 public:
  Labeller(const ModelData& model, const Equality& equality, const SessionOptions& options)
      : model_(model), equality_(equality), options_(options) {
    result_.needs.resize(model.nodeCount);
    result_.firstNeeds.resize(model.regions.size());
  }

  Labelling run() && {
    for (const RegionId function : model_.functions) visit(function);
    visit(kMainRegion);
    if (!options_.floatMode.stochasticRounding &&
        std::ranges::none_of(result_.labels, &Label::draws)) {
      result_.labels.clear();
    }
    return std::move(result_);
  }

 private:
  std::optional<Slot> visit(RegionId region) {
    std::optional<Slot> first;
    for (const Node& node : model_.regions[region].nodes) {
      const std::optional<Slot> need = visit(node);
      if (!first) first = need;
    }
    return result_.firstNeeds[region] = first;
  }

  std::optional<Slot> visit(const Node& node) {
    if (const auto* call = std::get_if<Call>(&node.kind)) return result_.firstNeeds[call->body];
    if (const auto* loop = std::get_if<Loop>(&node.kind)) return visit(loop->body);
    if (const auto* branch = std::get_if<If>(&node.kind)) {
      const std::optional<Slot> ifTrue = visit(branch->ifTrue);
      const std::optional<Slot> ifFalse = visit(branch->ifFalse);
      return ifTrue ? ifTrue : ifFalse;
    }
    Equality::Verdict verdict = equality_.nodes[node.id];
    if (options_.rngState != RngState::Managed) {
      verdict = {options_.rngState == RngState::Identical,
                 fmt::format("the state is '{}' throughout", nameOf(options_.rngState))};
    }
    const bool isDrawing = draws(node, options_.floatMode.stochasticRounding);
    if (!node.isPlumbing) {
      result_.labels.push_back({model_.arrayOf(*node.output).name, std::string(operationOf(node)),
                                verdict.isEqual, isDrawing, std::move(verdict.reason)});
    }
    if (isDrawing) result_.needs[node.id] = verdict.isEqual ? Slot::Identical : Slot::Differing;
    return result_.needs[node.id];
  }

  const ModelData& model_;
  const Equality& equality_;
  const SessionOptions& options_;
  Labelling result_;
};

}  // namespace

std::string_view nameOf(RngState state) {
  constexpr std::array kNames = {"managed", "identical", "differing"};
  return kNames.at(static_cast<std::size_t>(state));
}

Labelling labelNodes(const ModelData& model, const Equality& equality,
                     const SessionOptions& options) {
  return Labeller(model, equality, options).run();
}

}  // namespace tilesim::ir

#include "ir/lowering.hpp"

#include <algorithm>

#include "ops/random/seeds.hpp"
#include "support/parse.hpp"
#include "support/shape.hpp"
#include "support/timing.hpp"
#include "tilesim/isa/default_float_mode.hpp"
#include "tilesim/sim/random.hpp"
#include "tilesim/sim/reduce.hpp"

namespace tilesim::ir {

LoweredCollective lowerCollective(const Collective& collective, const Tensor& input, Graph& graph,
                                  Placement& placement, program::Sequence& program) {
  const std::size_t members = collective.groups.size;
  const auto send = [&](const Tensor& rows, const std::string& name) {
    Tensor received = placement.addLinear({rows.elementType(), rows.shape()}, name);
    program.add(program::CrossReplicaCopy{rows, received,
                                          static_cast<unsigned>(collective.groups.stride), name});
    return received;
  };
  const auto gather = [&](const Tensor& mine) {
    return send(mine.flatten().expand({0}).broadcast(members, 0), "gather");
  };
  if (collective.kind == Collective::Kind::AllGather) return {gather(input)};

  const std::size_t size = input.numElements();
  const std::size_t partSize = ceilDiv(size, members);
  const Tensor zero = graph.addConstant(input.elementType(), {1}, 0, "padding");
  graph.setTileMapping(zero, 0);
  const Tensor padded = concat(input.flatten(), zero.broadcast(members * partSize - size, 0));
  const Tensor part =
      sum(graph, send(padded.reshape({members, partSize}), "scatter"), {0}, program);
  if (collective.kind == Collective::Kind::ReduceScatter) return {part, part};
  return {gather(part).flatten().slice(0, size), part};
}

Lowering::Lowering(const ModelData& model, const Labelling& labelling,
                   const SessionOptions& options)
    : model_(model),
      labelling_(labelling),
      options_(options),
      graph_(options.target),
      placement_(model, graph_),
      rounded_(model.nodeCount) {
  const DefaultFloatMode hostMode;
  countVertices(model, options.target);
  graph_.setSeeding(options.seeding);
  graph_.setGuardBytes(options.guardBytes);
  for (const Codelet& codelet : options.replacements) graph_.addCodelet(codelet);
  const std::size_t seedWords = options.seeding == Seeding::Mixed ? 3 : 2;
  for (std::size_t slot = 0; slot < stores_.size(); ++slot) {
    stores_[slot] = addHwSeeds(graph_, "generator states");
    seeds_[slot] = placement_.addLinear({Type::UInt32, {seedWords}}, "seed");
  }
  for (const StoredSeed& seed : model.seeds) placement_.tensorOf(seed.value);
  placeChosenInputs();
  for (const Value& value : model.hostValues) placement_.tensorOf(value);

  // A function that draws is entered with the states that it needs first.
  for (const RegionId id : model.functions) {
    const std::optional<Slot> first = labelling.firstNeeds[id];
    live_ = first.value_or(Slot::Identical);
    program::Call call(lower(id));
    functions_.emplace(id, LoweredFunction{std::move(call), first ? std::optional(live_) : first});
    placement_.beginFunction();
  }
  live_ = startSlot_ = labelling.firstNeeds[kMainRegion].value_or(Slot::Identical);
  program::Sequence pass = lower(kMainRegion);
  endSlot_ = live_;
  for (const NamedValue& output : model.outputs) placement_.tensorOf(output.value);
  addPrograms(std::move(pass));
}

void Lowering::placeChosenInputs() {
  std::set<ArrayId> read;
  for (const Node& node : model_.regions[kMainRegion].nodes) {
    const auto* apply = std::get_if<Apply>(&node.kind);
    std::vector<TensorType> types;
    for (const Value& input : node.inputs) types.push_back(input.tensorType());
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const Array& array = model_.arrayOf(node.inputs[i]);
      const bool isFirstReader = read.insert(ModelData::spanOf(node.inputs[i]).array).second;
      if (!isFirstReader || apply == nullptr || apply->operation->addInput == nullptr) continue;
      const bool isFromHost =
          array.role != Array::Role::Temporary && array.role != Array::Role::Kept;
      if (!isFromHost || i >= apply->operation->inputs.size() ||
          array.size != node.inputs[i].size())
        continue;
      if (array.isAssigned) continue;  // Weights in training must suit their update as well.
      const std::span operands = std::span(types).first(apply->operation->inputs.size());
      placement_.adopt(node.inputs[i],
                       apply->operation->addInput(graph_, apply->options, operands, i));
    }
  }
}

void Lowering::addPrograms(program::Sequence pass) {
  program::Sequence seeding;
  const Slot other = otherThan(startSlot_);
  if (labelling_.uses(other)) {
    setSeed(graph_, seedOf(other), options_.modifier, seeding);
    seeding.add(saveHwSeeds(graph_, storeOf(other), "getHwSeeds"));
  }
  if (labelling_.uses(startSlot_)) setSeed(graph_, seedOf(startSlot_), options_.modifier, seeding);

  program::Sequence floatMode;
  if (options_.floatMode != FloatMode()) setFloatMode(graph_, options_.floatMode, floatMode);
  program::Sequence rewind;
  swapTo(startSlot_, rewind);

  const program::Call call(std::move(pass));
  program::Sequence passes = {
      call, program::Repeat(options_.passes - 1, program::Sequence{rewind, call})};
  if (model_.replicas > 1) {
    const Tensor nothing = Tensor().reshape({1, 0});
    passes.add(program::CrossReplicaCopy{nothing, nothing});
  }
  programs_ = {program::Sequence{floatMode, seeding, passes}, program::Sequence{floatMode, passes},
               program::Sequence{rewind, passes}};
}

void Lowering::swapTo(std::optional<Slot> slot, program::Sequence& program) {
  if (!slot || slot == live_) return;
  if (!swaps_.contains(*slot)) {
    const std::string name = slot == Slot::Identical ? "swap to identical" : "swap to differing";
    program::Sequence steps = {saveHwSeeds(graph_, storeOf(live_), name + "/save")};
    setHwSeeds(graph_, storeOf(*slot), steps, name + "/load");
    swaps_.emplace(*slot, program::Call(std::move(steps)));
  }
  program.add(swaps_.at(*slot));
  live_ = *slot;
}

program::Sequence Lowering::lower(RegionId region) {
  program::Sequence program;
  const std::vector<Node>& nodes = model_.regions[region].nodes;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    throwIfSet(options_.simulation.stop);
    std::visit([&](const auto& kind) { lowerNode(nodes[i], kind, program); }, nodes[i].kind);
    placement_.retire(region, i);
  }
  return program;
}

Tensor Lowering::seedFor(const Apply& apply, const Tensor& words) const {
  Tensor seed = words.reinterpret(Type::UInt32);
  if (options_.seeding == Seeding::Poplar || !apply.seedIsPerReplica) return seed;
  return concat(seed, seedOf(Slot::Differing).slice(2, 3));
}

void Lowering::addSteps(const Node& node, program::Sequence steps, program::Sequence& program) {
  swapTo(labelling_.needs[node.id], program);
  if (node.name.empty()) return program.add(std::move(steps));
  program.add(program::Block{node.name, std::move(steps)});
}

void Lowering::lowerNode(const Node& node, const Apply& apply, program::Sequence& program) {
  const Operation& operation = *apply.operation;
  std::vector<Tensor> inputs;
  for (const Value& input : node.inputs) inputs.push_back(placement_.tensorOf(input));

  placement_.beginNode();
  program::Sequence steps;
  // The result is laid out like the first input that is as large.
  const auto donor = std::ranges::find(node.inputs, node.output->size(), &Value::size);
  const auto place = static_cast<std::size_t>(donor - node.inputs.begin());
  if (place < operation.inputs.size()) inputs[place] = placement_.bringHome(*donor, steps);
  const Tensor seed = operation.takesSeed ? seedFor(apply, inputs.back()) : Tensor();
  inputs.resize(operation.inputs.size());
  const std::string& name = model_.arrayOf(*node.output).name;
  const Tensor reference =
      inputs.empty() ? placement_.addReference(apply.reference, name) : inputs[0];
  const auto build = [&] {
    return operation.build({graph_, steps, apply.options, inputs, reference,
                            operation.takesSeed ? &seed : nullptr,
                            node.isPlumbing ? 0 : options_.modifier});
  };
  rounded_[node.id] = node.name.empty() ? build() : inContext(node.name, build);
  placement_.endNode(*node.output, rounded_[node.id]);
  addSteps(node, std::move(steps), program);
}

void Lowering::lowerNode(const Node& node, const Assign& /*assign*/, program::Sequence& program) {
  const program::Copy copy{placement_.tensorOf(node.inputs[0]), placement_.tensorOf(*node.output)};
  addSteps(node, {copy}, program);
}

void Lowering::lowerNode(const Node& node, const View& view, program::Sequence& program) {
  if (node.output->size() == 0) return;
  std::vector<Tensor> sources;
  for (const Value& input : node.inputs) sources.push_back(placement_.tensorOf(input));
  const auto build = [&] {
    const std::optional<ArrayId> base = model_.arrayOf(*node.output).base;
    if (base && !model_.arrays[*base].isAssigned)
      return placement_.addView(*node.output, arrange(view.arrangement, sources));
    const Tensor copy = placement_.tensorOf(*node.output);  // It refuses what the chip cannot hold.
    addSteps(node, {program::Copy{arrange(view.arrangement, sources), copy}}, program);
  };
  node.name.empty() ? build() : inContext(node.name, build);
}

void Lowering::lowerNode(const Node& node, const Collective& collective,
                         program::Sequence& program) {
  const Tensor input = placement_.tensorOf(node.inputs[0]);
  placement_.beginNode();
  program::Sequence steps;
  const auto [result, part] = lowerCollective(collective, input, graph_, placement_, steps);
  rounded_[node.id] = part;
  placement_.endNode(*node.output, result);
  addSteps(node, std::move(steps), program);
}

void Lowering::lowerNode(const Node& /*node*/, const Call& call, program::Sequence& program) {
  const LoweredFunction& function = functions_.at(call.body);
  swapTo(labelling_.firstNeeds[call.body], program);
  program.add(function.call);
  live_ = function.endSlot.value_or(live_);
}

/// Both ways must end with the same states in the hardware.
void Lowering::lowerNode(const Node& node, const If& branch, program::Sequence& program) {
  program::If steps{placement_.tensorOf(node.inputs[0])};
  const Slot before = live_;
  steps.ifTrue = lower(branch.ifTrue);
  const Slot afterTrue = std::exchange(live_, before);
  steps.ifFalse = lower(branch.ifFalse);
  swapTo(afterTrue, steps.ifFalse);
  steps.name = model_.regions[branch.ifTrue].name + "/test";
  program.add(std::move(steps));
}

/// Each iteration must start with the same states, so they are those that it needs first.
void Lowering::lowerNode(const Node& node, const Loop& loop, program::Sequence& program) {
  const Tensor condition = loop.count ? Tensor() : placement_.tensorOf(node.inputs[0]);
  swapTo(labelling_.firstNeeds[loop.body], program);
  const Slot atHead = live_;
  program::Sequence body = lower(loop.body);
  swapTo(atHead, body);
  if (loop.count) return program.add(program::Repeat(*loop.count, std::move(body)));
  program.add(program::RepeatWhileTrue{condition, std::move(body),
                                       model_.regions[loop.body].name + "/test"});
}

}  // namespace tilesim::ir

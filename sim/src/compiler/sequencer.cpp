#include <map>
#include <utility>

#include <fmt/core.h>

#include "compiler/compilation.hpp"
#include "graph/aliases.hpp"

namespace tilesim {
namespace {

/// Turns programs into orders of planned steps.
class Sequencer {
 public:
  using Order = std::vector<ScheduleItem>;

  explicit Sequencer(Compilation& compilation) : compilation_(compilation) {}

  PlannedPrograms run(std::span<const program::Program> programs) && {
    for (const program::Program& main : programs) append(main, planned_.programs.emplace_back());
    return std::move(planned_);
  }

 private:
  void append(const program::Program& step, Order& order);
  void appendKind(const program::Sequence& sequence, Order& order);
  void appendKind(const program::Execute& execute, Order& order);
  void appendKind(const program::Copy& copy, Order& order);
  void appendKind(const program::Repeat& repeat, Order& order);
  void appendKind(const program::If& branch, Order& order);
  void appendKind(const program::RepeatWhileTrue& repeat, Order& order);
  void appendKind(const program::Call& call, Order& order);
  void appendKind(const program::Block& block, Order& order);
  void appendKind(const program::CrossReplicaCopy& copy, Order& order);

  Order orderOf(const program::Sequence& sequence);
  SuperstepId addTest(const Tensor& predicate, const std::string& name);
  SuperstepId keep(PlannedStep step);
  void add(PlannedStep step, Order& order);

  Compilation& compilation_;
  PlannedPrograms planned_;
  std::map<std::size_t, Order> computeSets_;
  std::map<const program::Sequence*, RoutineId> calls_;
  std::string prefix_;  // Of the steps' names.
  unsigned depth_ = 0;
};

void Sequencer::append(const program::Program& step, Order& order) {
  constexpr unsigned kMaxNesting = 1000;
  if (++depth_ > kMaxNesting) {
    throw Error(fmt::format("programs may not be nested more than {} deep", kMaxNesting));
  }
  std::visit([&](const auto& kind) { appendKind(kind, order); }, step);
  --depth_;
}

void Sequencer::appendKind(const program::Sequence& sequence, Order& order) {
  for (const program::Program& step : sequence.steps()) append(step, order);
}

void Sequencer::appendKind(const program::Execute& execute, Order& order) {
  const GraphData& graph = compilation_.graph;
  graph.checkComputeSet(execute.computeSet);
  const auto [planned, isNew] = computeSets_.try_emplace(execute.computeSet.index);
  if (isNew) {
    for (PlannedStep& step : planComputeSet(compilation_, graph.computeSets[planned->first])) {
      add(std::move(step), planned->second);
    }
    compilation_.memory.endStep();
  }
  order.insert(order.end(), planned->second.begin(), planned->second.end());
}

void Sequencer::appendKind(const program::Copy& copy, Order& order) {
  add(planCopy(compilation_, copy), order);
  compilation_.memory.endStep();
}

void Sequencer::appendKind(const program::Repeat& repeat, Order& order) {
  Loop loop{repeat.count, orderOf(repeat.body)};
  if (loop.count > 0 && !loop.body.empty()) order.emplace_back(std::move(loop));
}

void Sequencer::appendKind(const program::If& branch, Order& order) {
  order.emplace_back(Branch{addTest(branch.predicate, branch.name), orderOf(branch.ifTrue),
                            orderOf(branch.ifFalse)});
}

void Sequencer::appendKind(const program::RepeatWhileTrue& repeat, Order& order) {
  order.emplace_back(While{addTest(repeat.predicate, repeat.name), orderOf(repeat.body)});
}

void Sequencer::appendKind(const program::Call& call, Order& order) {
  if (!calls_.contains(call.body.get())) {
    Order body = orderOf(*call.body);
    calls_[call.body.get()] = static_cast<RoutineId>(planned_.routines.size());
    planned_.routines.push_back(std::move(body));
  }
  order.emplace_back(calls_[call.body.get()]);
}

void Sequencer::appendKind(const program::Block& block, Order& order) {
  const std::size_t outer = prefix_.size();
  prefix_ += block.name + '/';
  appendKind(block.body, order);
  prefix_.resize(outer);
}

void Sequencer::appendKind(const program::CrossReplicaCopy& copy, Order& order) {
  const auto& [source, destination, stride, name] = copy;
  if (source.elementType() != destination.elementType() || source.shape() != destination.shape() ||
      source.rank() == 0 || source.dim(0) == 0 || stride == 0) {
    throw Error(
        fmt::format("the copy '{}' needs a stride, and tensors of one type and shape with a row "
                    "for each member of a group",
                    name));
  }
  Views::checkGraph(source, compilation_.graph.id);
  Views::checkGraph(destination, compilation_.graph.id);
  compilation_.graph.checkWritable(destination,
                                   [&] { return fmt::format("copy '{}'", copy.name); });
  if (containsAliases(destination)) {
    throw Error(fmt::format("the copy '{}' writes an element twice", name));
  }
  add({.exchangeName = name, .link = copy}, order);
}

Sequencer::Order Sequencer::orderOf(const program::Sequence& sequence) {
  Order order;
  appendKind(sequence, order);
  return order;
}

SuperstepId Sequencer::addTest(const Tensor& predicate, const std::string& name) {
  Views::checkGraph(predicate, compilation_.graph.id);
  if (predicate.elementType() != Type::Bool || predicate.numElements() != 1) {
    throw Error(fmt::format("the predicate of '{}' must be one bool, not {} {}", name,
                            nameOf(predicate.elementType()), describeShape(predicate.shape())));
  }
  return keep(
      {.exchangeName = name, .predicate = compilation_.variables.locate(predicate)[0].place});
}

SuperstepId Sequencer::keep(PlannedStep step) {
  step.exchangeName.insert(0, prefix_);
  step.computeName.insert(0, prefix_);
  planned_.steps.push_back(std::move(step));
  return static_cast<SuperstepId>(planned_.steps.size() - 1);
}

void Sequencer::add(PlannedStep step, Order& order) {
  if (!step.isEmpty()) order.emplace_back(keep(std::move(step)));
}

}  // namespace

PlannedPrograms planPrograms(Compilation& compilation, std::span<const program::Program> programs) {
  return Sequencer(compilation).run(programs);
}

}  // namespace tilesim

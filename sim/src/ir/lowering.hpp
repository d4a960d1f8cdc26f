#pragma once

#include <array>
#include <map>
#include <vector>

#include "ir/labels.hpp"
#include "ir/placement.hpp"

namespace tilesim::ir {

struct LoweredCollective {
  Tensor result;
  /// This replica's part of a sum, as it was rounded.
  Tensor part;
};

/// A sum goes in parts: each member gets one from every other, and adds them up. An all-reduce then
/// gathers the parts, so all members have the same bits however they round.
LoweredCollective lowerCollective(const Collective& collective, const Tensor& input, Graph& graph,
                                  Placement& placement, program::Sequence& program);

/// Throws if the model would have more vertices than a graph may.
void countVertices(const ModelData& model, const Target& target);

/// A model as a graph of codelets, and the programs that run it.
class Lowering {
 public:
  /// The indices of the programs.
  enum Entry : std::uint8_t {
    FirstRun,    // Seeds the slots that are used, and then makes the passes.
    ResumedRun,  // The passes, when the host has loaded `startSlot`.
    LaterRun,    // The passes, after a run.
  };

  Lowering(const ModelData& model, const Labelling& labelling, const SessionOptions& options);

  const Graph& graph() const { return graph_; }
  const std::vector<program::Program>& programs() const { return programs_; }
  const Placement& placement() const { return placement_; }

  /// Which states are in the hardware before the passes, and after them.
  Slot startSlot() const { return startSlot_; }
  Slot endSlot() const { return endSlot_; }
  /// Where the states are while they are not in the hardware.
  const Tensor& storeOf(Slot slot) const { return stores_[static_cast<std::size_t>(slot)]; }
  /// The host writes the words that each slot is seeded from: two, and under mixed seeding the
  /// replica's number.
  const Tensor& seedOf(Slot slot) const { return seeds_[static_cast<std::size_t>(slot)]; }

  /// By the id of an operation or collective: the tensor whose layout decides who draws for what.
  const Tensor& roundedBy(std::size_t node) const { return rounded_[node]; }

 private:
  struct LoweredFunction {
    program::Call call;
    std::optional<Slot> endSlot;  // If it draws.
  };

  /// Lets operations lay out the host's values and the constants that they are the first to read.
  void placeChosenInputs();
  program::Sequence lower(RegionId region);
  void lowerNode(const Node& node, const Apply& apply, program::Sequence& program);
  void lowerNode(const Node& node, const Assign& assign, program::Sequence& program);
  void lowerNode(const Node& node, const View& view, program::Sequence& program);
  void lowerNode(const Node& node, const Collective& collective, program::Sequence& program);
  void lowerNode(const Node& node, const Call& call, program::Sequence& program);
  void lowerNode(const Node& node, const If& branch, program::Sequence& program);
  void lowerNode(const Node& node, const Loop& loop, program::Sequence& program);

  Tensor seedFor(const Apply& apply, const Tensor& words) const;
  void addSteps(const Node& node, program::Sequence steps, program::Sequence& program);
  void swapTo(std::optional<Slot> slot, program::Sequence& program);
  void addPrograms(program::Sequence pass);

  const ModelData& model_;
  const Labelling& labelling_;
  const SessionOptions& options_;
  Graph graph_;
  Placement placement_;
  std::array<Tensor, 2> stores_;
  std::array<Tensor, 2> seeds_;
  std::map<Slot, program::Call> swaps_;
  std::map<RegionId, LoweredFunction> functions_;
  std::vector<Tensor> rounded_;
  std::vector<program::Program> programs_;
  Slot startSlot_;
  Slot endSlot_;
  Slot live_;  // At this point of the lowering.
};

}  // namespace tilesim::ir

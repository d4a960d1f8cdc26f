#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ops/matmul/plan.hpp"

namespace tilesim {

/// A panel is what a tile needs of one operand in one stage, laid out for the codelet: a slab for
/// each batch and round, which is [lines][32 bytes of depth]. A line is a row of x or a column of
/// y. Panels are spread over the chip in whole slabs, and sent from there to all the tiles that
/// need them at once.
class PanelLayout {
 public:
  PanelLayout(const MatmulPlan& whole, MatmulSide which);

  /// Panels are numbered by stage, part, batch and line, so that the parts follow the tiles.
  std::size_t panelFor(std::size_t block, std::size_t part, std::size_t stage) const;
  std::size_t panelsInStage() const { return plan.depth.count * plan.batches.count * cut.count; }
  std::size_t slabElements() const { return cut.size * plan.roundDepth(); }
  std::size_t panelElements() const { return plan.batches.size * cut.size * plan.stageDepth(); }
  /// Of all the panels.
  std::size_t elements() const { return plan.stages * panelsInStage() * panelElements(); }

  /// A variable of `copies` times that many panels, on tiles that mostly do not need them: a tile
  /// cannot send to itself. Its type is an unsigned one.
  Tensor addPanels(Graph& graph, std::size_t panels, std::size_t copies, unsigned firstTile,
                   const std::string& name) const;

  /// Whether the operand is worth keeping as all of its panels.
  bool suitsOperand(const Target& target) const;
  /// The operand's elements, in row-major order, within a variable of all the panels.
  Tensor addOperand(Graph& graph, const std::string& name) const;
  /// That variable, if the operand is just such a view of it.
  std::optional<Tensor> panelsOf(Graph& graph, const Tensor& operand) const;

  const MatmulPlan& plan;
  const MatmulSide side;
  const std::size_t lines;
  const MatmulCut cut;  // Of the lines.
};

/// The steps that pack the panels of a stage. The two operands share them.
struct PackingSteps {
  std::vector<Tensor> zeroed;
  std::vector<Tensor> sources;
  std::vector<Tensor> destinations;
  std::optional<ComputeSet> transposition;

  void addTo(Graph& graph, program::Sequence& program, const std::string& name) const;
};

/// Gives each stage the panels of an operand, from wherever its elements lie.
class PanelSupply {
 public:
  PanelSupply(Graph& graph, const MatmulPlan& plan, MatmulSide side, const Tensor& operand,
              std::string name);

  /// Whether the operand is its own panels.
  bool isPacked() const { return isPacked_; }

  /// Returns the panels of a stage of the pass that starts with that block, by part and then by
  /// block. They last until the next call.
  std::vector<Tensor> supply(std::size_t firstBlock, std::size_t stage, unsigned firstTile,
                             PackingSteps& steps);

 private:
  std::vector<std::size_t> panelsFor(std::size_t firstBlock, std::size_t stage) const;
  void addBuffers(unsigned firstTile);
  void pack(const std::vector<std::size_t>& panels, PackingSteps& steps) const;
  void transpose(std::size_t panels, PackingSteps& steps) const;

  Graph& graph_;
  PanelLayout layout_;
  std::string name_;
  bool isPacked_ = false;
  /// The operand is read along its memory. If that is across the lines, the slabs arrive
  /// transposed.
  bool isTransposed_ = false;
  Tensor source_;  // [matrices, lines, depth], or with the last two swapped.
  Tensor arrivals_;
  Tensor panels_;
};

}  // namespace tilesim

// The plan of a user's codelet: its buffers, spread over the tiles, and a vertex on each.

#include <algorithm>

#include <fmt/core.h>

#include "run/plan.hpp"
#include "tilesim/codelets/builtins.hpp"
#include "tilesim/sim/mapping.hpp"
#include "tilesim/sim/random.hpp"

namespace tilesim {
namespace {

std::size_t lengthOf(const CodeletBuffer& buffer) { return countElements(buffer.declared.shape); }

bool hasARowForEachTile(const CodeletBuffer& buffer, const Target& target) {
  return buffer.declared.shape.size() > 1 && buffer.declared.shape.front() == target.tiles;
}

std::vector<Interval> equalParts(std::size_t elements, unsigned count) {
  std::vector<Interval> parts(count);
  for (std::size_t i = 0; i < count; ++i) {
    parts[i] = {i * (elements / count), (i + 1) * (elements / count)};
  }
  return parts;
}

/// The rows are along the buffer's last dimension.
Tensor asRows(const Tensor& part, const CodeletBuffer& buffer, unsigned tile) {
  const std::size_t width =
      buffer.declared.shape.size() > 1 ? buffer.declared.shape.back() : part.numElements();
  if (width == 0) return part.reshape({0, 0});
  if (part.numElements() % width != 0) {
    throw Error(fmt::format("tile {} has {} elements of '{}', which are not whole rows of {}", tile,
                            part.numElements(), buffer.name, width));
  }
  return part.reshape({part.numElements() / width, width});
}

class CodeletPlan final : public Plan {
 public:
  CodeletPlan(const RunSettings& settings, const CodeletWork& work)
      : work_(work),
        graph_(settings.target),
        split_(splitOverTiles(work.buffers, settings.target)) {
    for (const CodeletBuffer& buffer : work.buffers) place(buffer);
    if (settings.isStrict) graph_.setGuardBytes(kGuardBytes);

    program::Sequence main;
    if (settings.floatMode != FloatMode()) setFloatMode(graph_, settings.floatMode, main);
    const Tensor seed = graph_.addConstant(
        Type::UInt32, {2}, {settings.seed & UINT32_MAX, settings.seed >> 32}, "seed");
    graph_.setTileMapping(seed, 0);
    graph_.setSeeding(settings.seeding);
    setSeed(graph_, seed, settings.modifier, main);
    main.add(program::Repeat(settings.repeat, program::Execute(addVertices())));
    chips_.emplace(graph_, std::vector<program::Program>{std::move(main)}, 1, settings.simulation);
  }

  const Graph& graph() const override { return graph_; }
  Replicas& chips() override { return chips_.value(); }
  Result run() override { return {.statistics = chips().run().front()}; }

 private:
  /// A buffer of the leading one's length is split at the same elements. A shorter one gives each
  /// tile a row if it has that shape, and is otherwise given whole to every tile.
  void place(const CodeletBuffer& buffer) {
    const Target& target = graph_.getTarget();
    const auto tiles = static_cast<unsigned>(split_.size());
    const std::size_t length = lengthOf(buffer);
    const bool isLong = length == split_.back().end;
    const bool isCopied = !isLong && !hasARowForEachTile(buffer, target);
    if (isCopied && buffer.isResult && tiles > 1) {
      throw Error(fmt::format(
          "each tile has its own copy of '{}', so it is not one result; give it the length of the "
          "longest buffer, or a row for each tile: the shape [{}, N]",
          buffer.name, target.tiles));
    }
    const Tensor variable =
        graph_.addVariable(buffer.declared.type, {isCopied ? tiles * length : length}, buffer.name);
    const std::vector<Tensor>& parts = parts_.emplace_back(variable.slices(
        isLong ? split_ : equalParts(variable.numElements(), isCopied ? tiles : target.tiles)));
    for (unsigned tile = 0; tile < parts.size(); ++tile) graph_.setTileMapping(parts[tile], tile);

    const std::vector<Tensor> copies = isCopied ? parts : std::vector{variable};
    outputs.push_back({copies.front().reshape(buffer.declared.shape),
                       true,
                       buffer.isResult && !buffer.contents,
                       {copies.begin() + 1, copies.end()}});
    if (!buffer.contents) return;
    for (const Tensor& copy : copies) inputs.push_back({copy, buffer.contents});
  }

  /// Of rank 1.
  Tensor onTile(const BufferPart& part, unsigned tile) const {
    const Tensor& all = parts_[findBuffer(work_.buffers, part.buffer)][tile];
    const std::size_t end = part.end.value_or(all.numElements());
    if (std::max(part.begin, end) > all.numElements()) {
      throw Error(fmt::format("the slice of '{}' goes past the {} elements that tile {} has of it",
                              part.buffer, all.numElements(), tile));
    }
    return all.slice(part.begin, end);
  }

  ComputeSet addVertices() {
    Codelet codelet = work_.codelet;
    const ComputeSet computeSet = graph_.addComputeSet(codelet.name);
    // Under a built-in's name it would take that one's place, in setSeed for instance.
    if (std::ranges::count(builtinCodelets(), codelet.name, &Codelet::name) > 0)
      codelet.name += " (exec)";
    graph_.addCodelet(codelet);
    for (unsigned tile = 0; tile < split_.size(); ++tile) {
      const VertexRef vertex = graph_.addVertex(computeSet, codelet.name);
      graph_.setTileMapping(vertex, tile);
      for (std::size_t i = 0; i < work_.state.size(); ++i) {
        bind(vertex[codelet.fields[i].name], work_.state[i], tile);
      }
    }
    return computeSet;
  }

  void bind(const FieldRef& target, const StateField& source, unsigned tile) {
    if (const auto* field = std::get_if<BufferField>(&source)) {
      const Tensor part = onTile(field->part, tile);
      const CodeletBuffer& buffer = work_.buffers[findBuffer(work_.buffers, field->part.buffer)];
      graph_.connect(target, field->layout == Layout::SpanList ? asRows(part, buffer, tile) : part);
    } else if (const auto* count = std::get_if<CountField>(&source)) {
      graph_.setInitialValue(target, onTile(count->part, tile).numElements());
    } else {
      graph_.setInitialValue(target, std::get<NumberField>(source).value);
    }
  }

  const CodeletWork& work_;
  Graph graph_;
  std::vector<Interval> split_;
  std::vector<std::vector<Tensor>> parts_;  // By buffer, and then by tile.
  std::optional<Replicas> chips_;
};

}  // namespace

std::vector<Interval> splitOverTiles(std::span<const CodeletBuffer> buffers, const Target& target) {
  const auto leader = std::ranges::max_element(buffers, {}, lengthOf);
  const std::size_t length = buffers.empty() ? 0 : lengthOf(*leader);
  if (length == 0 || hasARowForEachTile(*leader, target)) return equalParts(length, target.tiles);

  Type narrowest = leader->declared.type;  // Its grain is whole words of every other type too.
  for (const CodeletBuffer& buffer : buffers) {
    if (lengthOf(buffer) == length && sizeOf(buffer.declared.type) < sizeOf(narrowest)) {
      narrowest = buffer.declared.type;
    }
  }
  std::vector<Interval> parts;
  for (const std::vector<Interval>& onTile : calcLinearTileMapping(target, narrowest, length)) {
    parts.insert(parts.end(), onTile.begin(), onTile.end());
  }
  return parts;
}

std::unique_ptr<Plan> compile(const Job& /*job*/, const RunSettings& settings,
                              const CodeletWork& work) {
  return std::make_unique<CodeletPlan>(settings, work);
}

}  // namespace tilesim

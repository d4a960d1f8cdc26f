#include "run/placed_buffers.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "support/names.hpp"
#include "tilesim/sim/engine.hpp"
#include "tilesim/sim/mapping.hpp"

namespace tilesim {
namespace {

std::size_t lengthOf(const ExecBuffer& buffer) { return countElements(buffer.shape); }

bool hasARowForEachTile(const ExecBuffer& buffer, const Target& target) {
  return buffer.shape.size() > 1 && buffer.shape.front() == target.tiles;
}

std::vector<Interval> equalParts(std::size_t elements, unsigned count) {
  std::vector<Interval> parts(count);
  for (std::size_t i = 0; i < count; ++i) {
    parts[i] = {i * (elements / count), (i + 1) * (elements / count)};
  }
  return parts;
}

std::vector<Interval> splitLongest(std::span<const ExecBuffer> buffers, const Target& target) {
  const auto leader = std::ranges::max_element(buffers, {}, lengthOf);
  const std::size_t length = buffers.empty() ? 0 : lengthOf(*leader);
  if (length == 0 || hasARowForEachTile(*leader, target)) return equalParts(length, target.tiles);

  Type narrowest = leader->type;  // Its grain is whole words of every other type too.
  for (const ExecBuffer& buffer : buffers) {
    if (lengthOf(buffer) == length && sizeOf(buffer.type) < sizeOf(narrowest)) {
      narrowest = buffer.type;
    }
  }
  std::vector<Interval> parts;
  for (const std::vector<Interval>& onTile : calcLinearTileMapping(target, narrowest, length)) {
    parts.insert(parts.end(), onTile.begin(), onTile.end());
  }
  return parts;
}

}  // namespace

PlacedBuffers::PlacedBuffers(Graph& graph, std::span<const ExecBuffer> buffers)
    : buffers_(buffers), split_(splitLongest(buffers, graph.getTarget())) {
  for (const ExecBuffer& buffer : buffers) {
    if (find(buffer.name) != placed_.size()) {
      throw Error(fmt::format("two buffers are called '{}'", buffer.name));
    }
    placed_.push_back(place(graph, buffer));
  }
}

PlacedBuffers::Placed PlacedBuffers::place(Graph& graph, const ExecBuffer& buffer) const {
  const Target& target = graph.getTarget();
  const std::size_t length = lengthOf(buffer);
  const bool isLong = length == split_.back().end;
  const bool isCopied = !isLong && !hasARowForEachTile(buffer, target);
  if (isCopied && buffer.isResult && tiles() > 1) {
    throw Error(fmt::format(
        "each tile has its own copy of '{}', so it is not one result; give it the length of the "
        "longest buffer, or a row for each tile: the shape [{}, N]",
        buffer.name, target.tiles));
  }

  const Tensor variable =
      graph.addVariable(buffer.type, {isCopied ? tiles() * length : length}, buffer.name);
  const std::vector<Interval> intervals =
      isLong ? split_ : equalParts(variable.numElements(), isCopied ? tiles() : target.tiles);
  const std::vector<Tensor> parts = variable.slices(intervals);
  for (unsigned tile = 0; tile < parts.size(); ++tile) graph.setTileMapping(parts[tile], tile);
  return {(isCopied ? parts.front() : variable).reshape(buffer.shape), parts, isCopied};
}

std::size_t PlacedBuffers::find(std::string_view name) const {
  const auto found = std::ranges::find(buffers_, name, &ExecBuffer::name);
  if (found == buffers_.end()) {
    throw unknownName("buffer", name, namesOf(buffers_, &ExecBuffer::name));
  }
  return found - buffers_.begin();
}

Tensor PlacedBuffers::onTile(const BufferPart& part, unsigned tile) const {
  const Tensor& all = placed_[find(part.buffer)].parts[tile];
  const std::size_t end = part.end.value_or(all.numElements());
  if (std::max(part.begin, end) > all.numElements()) {
    throw Error(fmt::format("the slice of '{}' goes past the {} elements that tile {} has of it",
                            part.buffer, all.numElements(), tile));
  }
  return all.slice(part.begin, end);
}

void PlacedBuffers::write(Engine& engine) const {
  for (std::size_t i = 0; i < placed_.size(); ++i) {
    const std::optional<HostArray>& contents = buffers_[i].contents;
    if (!contents) continue;
    const auto& [whole, parts, isCopied] = placed_[i];
    for (const Tensor& copy : isCopied ? parts : std::vector{whole}) {
      engine.writeTensor(copy, contents->bytes());
    }
  }
}

std::vector<HostArray> PlacedBuffers::read(const Engine& engine) const {
  std::vector<HostArray> arrays;
  for (const Placed& placed : placed_) {
    HostArray& array = arrays.emplace_back(placed.whole.elementType(), placed.whole.shape());
    engine.readTensor(placed.whole, array.bytes());
  }
  return arrays;
}

}  // namespace tilesim

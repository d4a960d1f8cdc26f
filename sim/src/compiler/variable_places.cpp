#include "compiler/variable_places.hpp"

#include <set>

#include <fmt/core.h>

#include "graph/graph_data.hpp"

namespace tilesim {

VariablePlaces::VariablePlaces(const GraphData& graph, MemoryPlan& memory, StaticData& data)
    : graph_(graph.id) {
  for (std::size_t i = 0; i < graph.variables.size(); ++i) place(graph, i, memory);
  memory.checkFit();
  for (std::size_t i = 0; i < graph.variables.size(); ++i) {
    if (graph.variables[i].constant) fillConstant(i, graph.variables[i], data);
  }
}

void VariablePlaces::place(const GraphData& graph, std::size_t index, MemoryPlan& memory) {
  const Variable& variable = graph.variables[index];
  Placed& placed =
      variables_.emplace_back(Placed{variable.name, variable.constant.has_value(), {}});
  if (variable.isReference) return;
  const std::size_t size = sizeOf(variable.type);
  const bool isPermanent = placed.isConstant || graph.guardBytes > 0;
  const BlockId block = memory.addBlock('\'' + variable.name + '\'', Block::Kind::Variable,
                                        isPermanent ? Lifetime() : variable.lifetime);
  // A buffer is aligned, so a variable that is not starts some way into its own.
  const std::size_t lead = graph.guardBytes + variable.address.value_or(0) % kQuadBytes;
  std::set<unsigned> padded;
  std::size_t end = 0;
  placed.segments.reserve(variable.tiles.iterative_size());
  for (const auto& [offsets, tile] : variable.tiles) {
    if (offsets.lower() != end) break;
    if (lead > 0 && padded.insert(tile).second) memory.reserve(block, tile, lead);
    end = offsets.upper();
    const std::size_t bytes = (end - offsets.lower()) * size;
    placed.segments.push_back({end, memory.reserve(block, tile, bytes, size) + bytes});
  }
  if (end != variable.elements) graph.refuseUnmapped({index, end});
  for (const unsigned tile : padded) memory.reserve(block, tile, graph.guardBytes);
  if (variable.address) memory.pin(block, *variable.address, lead);
}

void VariablePlaces::fillConstant(std::size_t index, const Variable& variable,
                                  StaticData& data) const {
  const std::span<const std::byte> bytes = *variable.constant;
  const std::size_t size = sizeOf(variable.type);
  std::size_t done = 0;
  for (const auto& [end, after] : variables_[index].segments) {
    const std::size_t count = end * size - done;
    data.fill({after - count, count}, bytes.size() == size ? bytes : bytes.subspan(done, count));
    done += count;
  }
}

const std::vector<VariablePlaces::Segment>& VariablePlaces::segmentsOf(std::size_t variable) const {
  const Placed& placed = variables_[variable];
  if (!placed.segments.empty()) return placed.segments;
  throw Error(
      fmt::format("'{}' only lends its layout, so nothing can read or write it", placed.name));
}

std::vector<Extent> VariablePlaces::locate(const Tensor& tensor) const {
  const std::size_t size = sizeOf(tensor.elementType());
  std::vector<Extent> extents;
  forEachExtent(tensor, [&](const Extent& next) {
    Extent* const last = extents.empty() ? nullptr : &extents.back();
    if (last != nullptr && last->stride == size && next.stride == size &&
        last->place + last->count * size == next.place) {
      last->count += next.count;
    } else {
      checkPieceCount(extents.size() + 1);
      extents.push_back(next);
    }
  });
  return extents;
}

void VariablePlaces::checkHostAccess(const Tensor& tensor, Access access) const {
  Views::checkGraph(tensor, graph_);
  Views::forEachRun(tensor, [&](const Run& run) {
    if (run.variable >= variables_.size()) {
      throw Error("the tensor was added to the graph after the engine was made");
    }
    if (access != Access::Input && variables_[run.variable].isConstant) {
      throw Error(
          fmt::format("the host cannot write the constant '{}'", variables_[run.variable].name));
    }
  });
}

}  // namespace tilesim

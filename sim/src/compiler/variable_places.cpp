#include "compiler/variable_places.hpp"

#include <set>

#include <fmt/core.h>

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
  if (variable.predecessor) {
    variables_.push_back({variable.name, false, variables_[*variable.predecessor].homes});
    return;
  }
  const std::size_t size = sizeOf(variable.type);
  const BlockId block = memory.addBlock('\'' + variable.name + '\'');
  Placed& placed =
      variables_.emplace_back(Placed{variable.name, variable.constant.has_value(), {}});
  std::set<unsigned> guarded;
  variable.tiles.split({index, 0, variable.elements}, [&](const Run& run, auto tile) {
    if (!tile) graph.refuseUnmapped(run);
    if (graph.guardBytes > 0 && guarded.insert(*tile).second) {
      memory.reserve(block, *tile, graph.guardBytes);
    }
    const Place start = memory.reserve(block, *tile, run.count * size, size);
    placed.homes.assign({run.offset, run.offset + run.count},
                        {start.buffer, run.offset - start.offset / size});
  });
  for (const unsigned tile : guarded) memory.reserve(block, tile, graph.guardBytes);
}

void VariablePlaces::fillConstant(std::size_t index, const Variable& variable,
                                  StaticData& data) const {
  const std::span<const std::byte> bytes = *variable.constant;
  const std::size_t size = sizeOf(variable.type);
  const Run whole{index, 0, variable.elements};
  variables_[index].homes.split(whole, [&](const Run& run, const Home& home) {
    const Region region{home.placeOf(run, size), run.count * size};
    data.fill(region,
              bytes.size() == size ? bytes : bytes.subspan(run.offset * size, region.bytes));
  });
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

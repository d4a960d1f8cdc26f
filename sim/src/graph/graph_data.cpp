#include "graph/graph_data.hpp"

#include <utility>

#include <fmt/core.h>

#include "graph/views.hpp"
#include "tilesim/codelets/builtins.hpp"

namespace tilesim {

const Codelet& GraphData::findCodelet(std::string_view name) const {
  const auto found = userCodelets.find(name);
  return found != userCodelets.end() ? found->second : builtinCodelet(name);
}

std::string GraphData::describeVertex(std::size_t vertex) const {
  const Vertex& found = vertices[vertex];
  return fmt::format("vertex {} ({}{})", vertex, codelets[found.codelet].name,
                     found.tile ? fmt::format(", tile {}", *found.tile) : "");
}

std::string GraphData::describeElement(std::size_t variable, std::size_t offset) const {
  return fmt::format("element {} of '{}'", offset, variables[variable].name);
}

void GraphData::checkTile(unsigned tile) const {
  if (tile >= target.tiles) {
    throw Error(fmt::format("there is no tile {}: the target has {}", tile, target.tiles));
  }
}

void GraphData::checkComputeSet(ComputeSet computeSet) const {
  if (computeSet.graph != id || computeSet.index >= computeSets.size()) {
    throw Error("the compute set does not belong to this graph");
  }
}

void GraphData::refuseUnmapped(const Run& run) const {
  throw Error(describeElement(run.variable, run.offset) + " is not mapped to a tile");
}

void GraphData::checkWritable(const Tensor& tensor,
                              const std::function<std::string()>& writer) const {
  Views::forEachRun(tensor, [&](const Run& run) {
    const Variable& variable = variables[run.variable];
    if (variable.constant) {
      throw Error(fmt::format("{} cannot write the constant '{}'", writer(), variable.name));
    }
  });
}

Tensor GraphData::addVariable(Variable variable, const Shape& shape, RunList runs) {
  const Type type = variable.type;
  variables.push_back(std::move(variable));
  if (type != Type::Quarter) return Views::make(type, shape, std::move(runs));

  Variable metadata{variables.back().name + "/metadata", Type::UInt8, 1};
  metadata.tiles.assign({0, 1}, 0);
  RunList metadataRuns(id);
  metadataRuns.append({variables.size(), 0, 1});
  return Views::make(Type::UInt8, shape, std::move(runs))
      .asQuarter(addVariable(std::move(metadata), {}, std::move(metadataRuns)));
}

}  // namespace tilesim

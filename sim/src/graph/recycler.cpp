#include "graph/recycler.hpp"

#include <algorithm>

#include "graph/graph_data.hpp"

namespace tilesim {

Recycler::Size Recycler::sizeOfVariable(std::size_t variable) const {
  return {sizeOf(graph_.variables[variable].type), graph_.variables[variable].elements};
}

void Recycler::findMemoryFor(std::size_t variable) {
  constexpr std::size_t kMostTried = 16;  // The latest are the likeliest to be laid out alike.
  Variable& heir = graph_.variables[variable];
  if (heir.constant) return;
  std::vector<std::size_t>& spare = released_[sizeOfVariable(variable)];
  for (std::size_t age = 1; age <= std::min(spare.size(), kMostTried); ++age) {
    const auto candidate = spare.end() - static_cast<std::ptrdiff_t>(age);
    if (graph_.variables[*candidate].tiles != heir.tiles) continue;
    heir.predecessor = *candidate;
    spare.erase(candidate);
    return;
  }
}

void Recycler::release(std::size_t variable) {
  if (!graph_.variables[variable].constant) released_[sizeOfVariable(variable)].push_back(variable);
}

}  // namespace tilesim

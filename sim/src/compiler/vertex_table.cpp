#include <algorithm>
#include <cstddef>
#include <utility>

#include "compiler/compilation.hpp"

namespace tilesim {
namespace {

DispatchAction actionFor(VertexKind kind) {
  if (kind == VertexKind::Vertex) return DispatchAction::Run;
  return kind == VertexKind::MultiVertex ? DispatchAction::RunAll : DispatchAction::Call;
}

std::pair<bool, unsigned> turnOf(const Launch& launch) {
  return {launch.kind != VertexKind::Vertex, launch.wave};
}

}  // namespace

Place addVertexTable(Compilation& compilation, BlockId block, std::span<Launch> launches) {
  StaticData& data = compilation.data;
  const unsigned tile = compilation.memory.tileOf(launches.front().state);
  const Place table = compilation.memory.reserve(block, tile, 0, alignof(DispatchRecord));
  const auto addRow = [&](DispatchAction action) {
    const Place row =
        compilation.memory.reserve(block, tile, sizeof(DispatchRecord), alignof(DispatchRecord));
    data.putWord(row + offsetof(DispatchRecord, action), compilation.code.addressOf(action));
    return row;
  };

  std::ranges::sort(launches, {},
                    [](const Launch& launch) { return std::pair(turnOf(launch), launch.vertex); });
  for (std::size_t i = 0; i < launches.size(); ++i) {
    const Launch& launch = launches[i];
    const bool single = launch.kind == VertexKind::Vertex;
    const Place row = addRow(actionFor(launch.kind));
    const Place entry = row + offsetof(DispatchRecord, entry);
    data.putWord(entry, launch.entry);
    if (launch.fallback) data.putFallback(entry, *launch.fallback);
    data.putAddress(row + offsetof(DispatchRecord, state), launch.state, single ? kMemoryBase : 0);
    if (single && (i + 1 == launches.size() || turnOf(launches[i + 1]) != turnOf(launch))) {
      addRow(DispatchAction::Wait);
    }
  }
  addRow(DispatchAction::Finish);
  return table;
}

}  // namespace tilesim

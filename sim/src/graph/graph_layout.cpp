// The methods of Graph that set, report or copy where elements lie.

#include <algorithm>
#include <tuple>
#include <utility>

#include "graph/capacity.hpp"
#include "graph/graph_data.hpp"
#include "graph/views.hpp"

namespace tilesim {
namespace {

/// Part of a view that is all on one tile, or all unmapped.
struct Piece {
  Run run;
  std::size_t index;  // The flat index of its first element.
  std::optional<unsigned> tile;

  Interval interval() const { return {index, index + run.count}; }
};

void forEachPiece(const GraphData& graph, const Tensor& tensor, auto&& visit) {
  Views::checkGraph(tensor, graph.id);
  std::size_t index = 0;
  Views::forEachRun(tensor, [&](const Run& whole) {
    graph.variables[whole.variable].splitByTile(whole, [&](const Run& run, auto tile) {
      visit(Piece{run, index, tile});
      index += run.count;
    });
  });
}

void appendElements(std::vector<Piece>& pieces, const Piece& piece) {
  checkPieceCount(pieces.size() + piece.run.count);
  for (std::size_t i = 0; i < piece.run.count; ++i) {
    pieces.push_back({piece.run.part(i, 1), piece.index + i, piece.tile});
  }
}

void sortByMemory(std::vector<Piece>& pieces) {
  std::ranges::sort(pieces, {}, [](const Piece& piece) {
    return std::tie(piece.run.variable, piece.run.offset, piece.index);
  });
}

std::vector<Piece> piecesInMemoryOrder(const GraphData& graph, const Tensor& tensor) {
  std::vector<Piece> pieces;
  forEachPiece(graph, tensor, [&](const Piece& piece) {
    if (piece.run.stride > 1) return appendElements(pieces, piece);
    checkPieceCount(pieces.size() + 1);
    pieces.push_back(piece);
  });
  sortByMemory(pieces);
  return pieces;
}

void appendMerging(std::vector<Interval>& intervals, Interval next) {
  if (!intervals.empty() && intervals.back().end == next.begin) {
    intervals.back().end = next.end;
  } else {
    intervals.push_back(next);
  }
}

void addToMapping(const GraphData& graph, TileMapping& mapping, const Piece& piece) {
  if (!piece.tile) graph.refuseUnmapped(piece.run);
  appendMerging(mapping[*piece.tile], piece.interval());
}

void mapInterval(GraphData& graph, const Tensor& tensor, Interval interval, unsigned tile) {
  Views::forEachRun(tensor, interval, [&](const Run& run) {
    run.forEachInterval(
        [&](Interval offsets) { graph.variables[run.variable].map(offsets, tile); });
  });
}

}  // namespace

void Variable::map(Interval offsets, unsigned tile) {
  const Tiles::segment_type segment({offsets.begin, offsets.end}, tile);
  // Most variables are mapped from the front to the back, and appending needs no search.
  if (tiles.empty() || tiles.rbegin()->first.upper() <= offsets.begin) {
    tiles.insert(tiles.end(), segment);
  } else {
    tiles.set(segment);
  }
}

void Graph::setTileMapping(const Tensor& tensor, unsigned tile) {
  Views::checkGraph(tensor, data_->id);
  data_->checkTile(tile);
  mapInterval(*data_, tensor, {0, tensor.numElements()}, tile);
}

void Graph::setTileMapping(const Tensor& tensor, const TileMapping& mapping) {
  Views::checkGraph(tensor, data_->id);
  for (unsigned tile = 0; tile < mapping.size(); ++tile) {
    if (!mapping[tile].empty()) data_->checkTile(tile);
    for (const Interval& interval : mapping[tile]) Views::checkInterval(tensor, interval);
  }
  for (unsigned tile = 0; tile < mapping.size(); ++tile) {
    for (const Interval& interval : mapping[tile]) mapInterval(*data_, tensor, interval, tile);
  }
}

bool Graph::containsConstant(const Tensor& tensor) const {
  Views::checkGraph(tensor, data_->id);
  bool found = false;
  Views::forEachRun(tensor, [&](const Run& run) {
    found = found || data_->variables[run.variable].constant.has_value();
  });
  return found;
}

bool Graph::isMapped(const Tensor& tensor) const {
  bool mapped = true;
  forEachPiece(*data_, tensor, [&](const Piece& piece) { mapped = mapped && piece.tile; });
  return mapped;
}

TileMapping Graph::getTileMapping(const Tensor& tensor) const {
  TileMapping mapping(data_->target.tiles);
  forEachPiece(*data_, tensor, [&](const Piece& piece) { addToMapping(*data_, mapping, piece); });
  return mapping;
}

TileMapping Graph::getTileMappingInMemoryOrder(const Tensor& tensor) const {
  TileMapping mapping(data_->target.tiles);
  for (const Piece& piece : piecesInMemoryOrder(*data_, tensor)) {
    addToMapping(*data_, mapping, piece);
  }
  return mapping;
}

std::vector<std::vector<Interval>> Graph::getSortedContiguousRegions(
    const Tensor& tensor, std::span<const Interval> intervals) const {
  Views::checkGraph(tensor, data_->id);
  std::vector<Piece> pieces;
  for (const Interval& interval : intervals) {
    Views::checkInterval(tensor, interval);
    std::size_t index = interval.begin;
    Views::forEachRun(tensor, interval, [&](const Run& run) {
      const Piece piece{run, std::exchange(index, index + run.count), std::nullopt};
      if (run.stride != 1) return appendElements(pieces, piece);
      pieces.push_back(piece);
    });
  }
  sortByMemory(pieces);

  std::vector<std::vector<Interval>> regions;
  const Run* last = nullptr;
  for (const Piece& piece : pieces) {
    const bool follows = last != nullptr && last->variable == piece.run.variable &&
                         last->offset + last->count == piece.run.offset;
    if (!follows) regions.emplace_back();
    appendMerging(regions.back(), piece.interval());
    last = &piece.run;
  }
  return regions;
}

Tensor Graph::clone(Type type, const Tensor& tensor, std::string name) {
  const std::size_t elements = checkFitsChip(data_->target, type, tensor.shape(), name);
  Variable variable{std::move(name), type, elements};
  std::vector<Piece> pieces = piecesInMemoryOrder(*data_, tensor);
  std::size_t offset = 0;
  for (Piece& piece : pieces) {
    piece.run = {data_->variables.size(), offset, piece.run.count};
    offset += piece.run.count;
    if (piece.tile) variable.map({piece.run.offset, offset}, *piece.tile);
  }
  std::ranges::sort(pieces, {}, &Piece::index);
  RunList runs(data_->id);
  for (const Piece& piece : pieces) runs.append(piece.run);
  return data_->addVariable(std::move(variable), tensor.shape(), std::move(runs));
}

Tensor Graph::clone(const Tensor& tensor, std::string name) {
  return clone(tensor.elementType(), tensor, std::move(name));
}

}  // namespace tilesim

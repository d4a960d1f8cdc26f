#include "compiler/transfer.hpp"

#include <cstddef>
#include <map>
#include <utility>

#include "compiler/copy_lists.hpp"
#include "compiler/vertex_table.hpp"

namespace tilesim {
namespace {

/// Sorts moves into sends, and copies within a tile. The exchange moves only whole, aligned words,
/// so anything else lands in a temporary and is copied on from there.
class Router {
 public:
  Router(MemoryPlan& memory, PlannedStep& step)
      : memory_(memory),
        sends_(step.sends),
        landing_(memory.addTemporary("words received in '" + step.exchangeName + "'")) {}

  void route(const Move& move) {
    if (memory_.tileOf(move.source) == memory_.tileOf(move.destination)) return copy(move);
    // Rows that share source words are sent once.
    if (move.rows > 1 && move.sourceStride < roundUp(move.bytes, kWordBytes)) return land(move);
    for (std::size_t i = 0; i < move.rows; ++i) routeRow(move.row(i));
  }

  const std::map<unsigned, std::vector<Move>>& copiesByTile() const { return copies_; }

 private:
  void routeRow(const Move& row) {
    if (row.source.offset % kWordBytes != row.destination.offset % kWordBytes) return land(row);
    auto [head, body, tail] = row.cutAtMultiplesOf(kWordBytes);
    // The padding after a buffer's last byte may be overwritten.
    if (row.destination.offset + row.bytes == memory_[row.destination.buffer].bytes) {
      body.bytes += std::exchange(tail.bytes, 0);
    }
    if (head.bytes > 0) land(head);
    if (body.bytes > 0) {
      sends_.push_back({body.source, body.destination, ceilDiv(body.bytes, kWordBytes)});
    }
    if (tail.bytes > 0) land(tail);
  }

  void land(Move move) {
    const std::size_t lead = move.source.offset % kWordBytes;
    const std::size_t words =
        ceilDiv(lead + (move.rows - 1) * move.sourceStride + move.bytes, kWordBytes);
    const Place landed =
        memory_.reserve(landing_, memory_.tileOf(move.destination), words * kWordBytes, kWordBytes);
    sends_.push_back({move.source - lead, landed, words});
    move.source = landed + lead;
    copy(move);
  }

  void copy(const Move& move) { appendMove(copies_[memory_.tileOf(move.destination)], move); }

  MemoryPlan& memory_;
  std::vector<Send>& sends_;
  BlockId landing_;
  std::map<unsigned, std::vector<Move>> copies_;
};

void putPiece(Compilation& compilation, Place at, const PlannedPiece& piece) {
  StaticData& data = compilation.data;
  data.putWord(at + offsetof(CopyPiece, routine),
               compilation.code.label(compilation.copyCodelet(), piece.routine->label));
  data.putWord(at + offsetof(CopyPiece, count), piece.count);
  data.putAddress(at + offsetof(CopyPiece, source), piece.source);
  data.putAddress(at + offsetof(CopyPiece, destination), piece.destination);
  data.putWord(at + offsetof(CopyPiece, sourceStride), piece.sourceStride);
  data.putWord(at + offsetof(CopyPiece, destinationStride), piece.destinationStride);
}

/// The gaps between a move's rows count as part of it.
void addFootprint(Compilation& compilation, const Region& state, const std::vector<Move>& moves) {
  Footprints& footprints = compilation.footprints;
  footprints.addVertex(state, compilation.copyCodelet());
  for (const Move& move : moves) {
    const auto reach = [&](std::size_t stride) { return (move.rows - 1) * stride + move.bytes; };
    footprints.addOperand({{move.source, reach(move.sourceStride)}, CopySource, Access::Input});
    footprints.addOperand(
        {{move.destination, reach(move.destinationStride)}, CopyDestination, Access::InOut});
  }
}

/// Writes the copy vertex's state, which is one pointer, and the table that it points at.
Place addCopyState(Compilation& compilation, BlockId block, unsigned tile,
                   const std::vector<Move>& moves) {
  StaticData& data = compilation.data;
  const unsigned workers = compilation.tile.workers;
  const auto reserve = [&](std::size_t bytes) {
    return compilation.memory.reserve(block, tile, bytes, kWordBytes);
  };
  const Place state = reserve(kMaxAlignment);
  const Place table = reserve(workers * kWordBytes);
  data.putAddress(state, table);
  const auto lists = planCopyLists(moves, workers);
  for (unsigned worker = 0; worker < workers; ++worker) {
    data.putWord(table + worker * kWordBytes, reserve(0).offset - table.offset);
    for (const PlannedPiece& piece : lists[worker]) {
      putPiece(compilation, reserve(sizeof(CopyPiece)), piece);
    }
    data.putWord(reserve(kWordBytes), compilation.code.label(compilation.copyCodelet(), kCopyEnd));
  }
  addFootprint(compilation, {state, reserve(0).offset - state.offset}, moves);
  return state;
}

}  // namespace

PlannedStep planTransfer(Compilation& compilation, const std::vector<Move>& moves,
                         std::string exchangeName, std::string computeName) {
  PlannedStep step{.exchangeName = std::move(exchangeName), .computeName = std::move(computeName)};
  if (moves.empty()) return step;
  Router router(compilation.memory, step);
  for (const Move& move : foldSeries(moves)) router.route(move);

  const BlockId states = compilation.memory.addBlock("copy lists of '" + step.computeName + "'");
  const BlockId tables = compilation.memory.addBlock("vertex table of '" + step.computeName + "'");
  const Address entry = compilation.code.label(compilation.copyCodelet(),
                                               compilation.graph.findCodelet(kCopyCodelet).entry);
  for (const auto& [tile, copies] : router.copiesByTile()) {
    Launch launch{VertexKind::MultiVertex, entry, addCopyState(compilation, states, tile, copies)};
    step.vertexTables.push_back(addVertexTable(compilation, tables, {&launch, 1}));
  }
  return step;
}

}  // namespace tilesim

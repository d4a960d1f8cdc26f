// Plans the movement of data: a program's copies, and those that vertices need.

#include <cstddef>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "compiler/compilation.hpp"
#include "compiler/moves.hpp"
#include "graph/aliases.hpp"

namespace tilesim {
namespace {

/// Sorts moves into sends, and copies within a tile. The exchange moves only whole, aligned words,
/// so anything else is received in a staging buffer and is copied on from there.
class Router {
 public:
  Router(MemoryPlan& memory, PlannedStep& step)
      : memory_(memory),
        sends_(step.sends),
        staging_(memory.addTemporary("words received in '" + step.exchangeName + "'")) {}

  void route(const Move& move) {
    if (memory_.tileOf(move.source) == memory_.tileOf(move.destination)) return copy(move);
    // Rows that share source words are sent once.
    if (move.rows > 1 && move.sourceStride < roundUp(move.bytes, kWordBytes)) return stage(move);
    for (std::size_t i = 0; i < move.rows; ++i) routeRow(move.row(i));
  }

  const std::map<unsigned, std::vector<Move>>& copiesByTile() const { return copies_; }

 private:
  void routeRow(const Move& row) {
    if (row.source.offset % kWordBytes != row.destination.offset % kWordBytes) return stage(row);
    auto [head, body, tail] = row.cutAtMultiplesOf(kWordBytes);
    // The padding after a buffer's last byte may be overwritten.
    if (row.destination.offset + row.bytes == memory_[row.destination.buffer].bytes) {
      body.bytes += std::exchange(tail.bytes, 0);
    }
    if (head.bytes > 0) stage(head);
    if (body.bytes > 0) {
      sends_.push_back({body.source, body.destination, ceilDiv(body.bytes, kWordBytes)});
    }
    if (tail.bytes > 0) stage(tail);
  }

  void stage(Move move) {
    const std::size_t lead = move.source.offset % kWordBytes;
    const std::size_t words =
        ceilDiv(lead + (move.rows - 1) * move.sourceStride + move.bytes, kWordBytes);
    const Place staged =
        memory_.reserve(staging_, memory_.tileOf(move.destination), words * kWordBytes, kWordBytes);
    sends_.push_back({move.source - lead, staged, words});
    move.source = staged + lead;
    copy(move);
  }

  void copy(const Move& move) { appendMove(copies_[memory_.tileOf(move.destination)], move); }

  MemoryPlan& memory_;
  std::vector<Send>& sends_;
  BlockId staging_;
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

enum Side : std::size_t { Reader, Writer };

void checkSidesMatch(const GraphData& graph, const program::Copy& copy) {
  const auto& [source, destination, name] = copy;
  Views::checkGraph(source, graph.id);
  Views::checkGraph(destination, graph.id);
  if (source.elementType() != destination.elementType() ||
      source.numElements() != destination.numElements()) {
    throw Error(fmt::format("the sides of copy '{}' differ: {} {} cannot be copied to {} {}", name,
                            nameOf(source.elementType()), describeShape(source.shape()),
                            nameOf(destination.elementType()), describeShape(destination.shape())));
  }
}

void checkAccesses(const GraphData& graph, const std::string& name, const std::vector<Use>& reads,
                   const std::vector<Use>& writes) {
  for (const Use& write : writes) {
    graph.checkWritable(*write.tensor, [&] { return fmt::format("copy '{}'", name); });
  }
  const WriteSet written(writes);
  if (const auto clash = written.findDoubleWrite()) {
    throw Error(fmt::format("copy '{}' writes {} twice", name,
                            graph.describeElement(clash->variable, clash->offset)));
  }
  for (const Use& read : reads) {
    if (const auto clash = written.findOtherWriter(read)) {
      throw Error(fmt::format("the sides of copy '{}' overlap, at {}", name,
                              graph.describeElement(clash->variable, clash->offset)));
    }
  }
}

}  // namespace

PlannedStep planTransfer(Compilation& compilation, const std::vector<Move>& moves,
                         std::string exchangeName, std::string computeName) {
  PlannedStep step{.exchangeName = std::move(exchangeName), .computeName = std::move(computeName)};
  if (moves.empty()) return step;
  Router router(compilation.memory, step);
  for (const Move& move : moves) router.route(move);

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

PlannedStep planCopy(Compilation& compilation, const program::Copy& copy) {
  checkSidesMatch(compilation.graph, copy);
  if (copy.source.numElements() == 0) return {};
  std::vector<Use> reads = {{&copy.source, Reader}};
  std::vector<Use> writes = {{&copy.destination, Writer}};
  if (copy.source.elementType() == Type::Quarter &&
      !Views::shareMetadata(copy.source, copy.destination)) {
    reads.push_back({&copy.source.getMetadata(), Reader});
    writes.push_back({&copy.destination.getMetadata(), Writer});
  }
  checkAccesses(compilation.graph, copy.name, reads, writes);

  std::vector<Move> moves;
  for (std::size_t i = 0; i < reads.size(); ++i) {
    const Tensor& source = *reads[i].tensor;
    appendMoves(moves, compilation.variables.locate(source),
                compilation.variables.locate(*writes[i].tensor), sizeOf(source.elementType()));
  }
  return planTransfer(compilation, moves, copy.name, copy.name);
}

}  // namespace tilesim

#include "compiler/copy_lists.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace tilesim {
namespace {

using Lists = std::vector<std::vector<PlannedPiece>>;

/// A worker's slots for a piece, outside its loop.
constexpr std::size_t kPieceSlots = 8;
/// Fewer units than this are not worth a piece of their own.
constexpr std::size_t kFewUnits = 8;
/// Rows of up to this many bytes may be copied by column.
constexpr std::size_t kShortRowBytes = 32;

/// The widest routine whose unit divides every address and length.
const CopyRoutine& routineFor(const Move& move) {
  const std::size_t bits = move.source.offset | move.destination.offset | move.bytes |
                           move.sourceStride | move.destinationStride;
  for (const CopyRoutine* routine : {&kCopyDoubleWords, &kCopyWords, &kCopyHalfWords}) {
    if (bits % routine->unitBytes == 0) return *routine;
  }
  return kCopyBytes;
}

void addWhole(std::vector<PlannedPiece>& pieces, const Move& row, const CopyRoutine& routine) {
  if (row.bytes == 0) return;
  pieces.push_back({&routine, row.source, row.destination, row.bytes / routine.unitBytes});
}

void addByWords(std::vector<PlannedPiece>& pieces, const Move& row) {
  const auto [head, body, tail] = row.cutAtMultiplesOf(kWordBytes);
  const bool shifted = body.source.offset % kWordBytes != 0;
  addWhole(pieces, head, routineFor(head));
  addWhole(pieces, body, shifted ? kCopyShiftedWords : routineFor(body));
  addWhole(pieces, tail, routineFor(tail));
}

void addRow(std::vector<PlannedPiece>& pieces, const Move& row) {
  const std::size_t wide = kCopyDoubleWords.unitBytes;
  if (row.source.offset % wide != row.destination.offset % wide || row.bytes < kFewUnits * wide) {
    return addByWords(pieces, row);
  }
  for (const Move& part : row.cutAtMultiplesOf(wide)) addByWords(pieces, part);
}

void addMove(std::vector<PlannedPiece>& pieces, const Move& move) {
  const CopyRoutine& routine = routineFor(move);
  const std::size_t unit = routine.unitBytes;
  if (move.bytes <= kShortRowBytes && move.rows > move.bytes / unit) {
    for (std::size_t column = 0; column < move.bytes; column += unit) {
      pieces.push_back({&routine, move.source + column, move.destination + column, move.rows,
                        move.sourceStride / unit, move.destinationStride / unit});
    }
    return;
  }
  for (std::size_t i = 0; i < move.rows; ++i) addRow(pieces, move.row(i));
}

/// Moves up to `count` units from the front of `piece` to the list, and says how many.
std::size_t handOver(PlannedPiece& piece, std::size_t count, std::vector<PlannedPiece>& list) {
  count = std::min<std::size_t>({count, piece.count, CopyPiece::kMaxCount});
  list.push_back(piece);
  list.back().count = count;
  const std::size_t bytes = count * piece.routine->unitBytes;
  piece.source = piece.source + bytes * piece.sourceStride;
  piece.destination = piece.destination + bytes * piece.destinationStride;
  piece.count -= count;
  return count;
}

/// Fills one worker after another up to an equal share of the slots.
void spreadByTime(std::span<PlannedPiece> pieces, Lists& lists) {
  std::size_t total = 0;
  for (const PlannedPiece& piece : pieces) {
    total += kPieceSlots + piece.count * piece.routine->slotsPerUnit;
  }
  const std::size_t share = ceilDiv(total, lists.size());
  std::size_t done = 0;
  for (PlannedPiece& piece : pieces) {
    const std::size_t slots = piece.routine->slotsPerUnit;
    for (done += kPieceSlots; piece.count > 0;) {
      const std::size_t worker = done / share;
      const std::size_t room = ceilDiv((worker + 1) * share - done, slots);
      done += slots * handOver(piece, std::max(room, kFewUnits), lists[worker]);
    }
  }
}

/// Gives each worker a range of whole words in each destination buffer.
void spreadByAddress(std::span<PlannedPiece> pieces, Lists& lists) {
  const auto step = [](const PlannedPiece& piece) {
    return piece.destinationStride * piece.routine->unitBytes;
  };
  std::map<BufferId, Interval> ranges;
  for (const PlannedPiece& piece : pieces) {
    const std::size_t first = piece.destination.offset;
    const Interval own{first / kWordBytes * kWordBytes,
                       first + (piece.count - 1) * step(piece) + 1};
    Interval& range = ranges.try_emplace(piece.destination.buffer, own).first->second;
    range = {std::min(range.begin, own.begin), std::max(range.end, own.end)};
  }
  for (PlannedPiece& piece : pieces) {
    const Interval range = ranges[piece.destination.buffer];
    const std::size_t width = roundUp(ceilDiv(range.size(), lists.size()), kWordBytes);
    while (piece.count > 0) {
      const std::size_t offset = piece.destination.offset - range.begin;
      const std::size_t worker = offset / width;
      handOver(piece, ceilDiv((worker + 1) * width - offset, step(piece)), lists[worker]);
    }
  }
}

}  // namespace

Lists planCopyLists(std::span<const Move> moves, unsigned workers) {
  std::vector<PlannedPiece> pieces;
  for (const Move& move : foldSeries(moves)) addMove(pieces, move);
  std::vector<PlannedPiece> whole;
  std::vector<PlannedPiece> partial;
  for (const PlannedPiece& piece : pieces) {
    (piece.routine->unitBytes >= kWordBytes ? whole : partial).push_back(piece);
  }
  Lists lists(workers);
  spreadByTime(whole, lists);
  spreadByAddress(partial, lists);
  return lists;
}

}  // namespace tilesim

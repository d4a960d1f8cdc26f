#include "compiler/moves.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <tuple>
#include <utility>

namespace tilesim {
namespace {

auto shapeOf(const Move& move) {
  return std::tie(move.source.buffer, move.destination.buffer, move.bytes, move.rows,
                  move.sourceStride, move.destinationStride);
}

/// Finds the moves at the front that are alike and evenly spaced, and returns a row for each.
Move leadingSeries(std::span<const Move> moves) {
  const Move& first = moves.front();
  Move series{first.source, first.destination, first.bytes};
  if (moves.size() == 1 || moves[1].source < first.source ||
      moves[1].destination < first.destination) {
    return series;
  }
  series.sourceStride = moves[1].source.offset - first.source.offset;
  series.destinationStride = moves[1].destination.offset - first.destination.offset;
  for (const Move& move : moves.subspan(1)) {
    const Move expected = series.row(series.rows);
    if (shapeOf(move) != shapeOf(first) || move.source != expected.source ||
        move.destination != expected.destination) {
      break;
    }
    ++series.rows;
  }
  return series;
}

}  // namespace

void appendMove(std::vector<Move>& moves, const Move& move) {
  if (!moves.empty() && moves.back().rows == 1 && move.rows == 1) {
    Move& last = moves.back();
    if (last.source + last.bytes == move.source &&
        last.destination + last.bytes == move.destination) {
      last.bytes += move.bytes;
      return;
    }
  }
  moves.push_back(move);
}

void appendMoves(std::vector<Move>& moves, std::span<const Extent> from, std::span<const Extent> to,
                 std::size_t elementBytes) {
  std::vector<Move> pairs;
  std::size_t read = 0;  // Elements of the first extent of each list that are done.
  std::size_t written = 0;
  while (!from.empty()) {
    const Extent& source = from.front();
    const Extent& destination = to.front();
    const std::size_t count = std::min(source.count - read, destination.count - written);
    const Place start = source.place + read * source.stride;
    const Place target = destination.place + written * destination.stride;
    if (count == 1 || (source.stride == elementBytes && destination.stride == elementBytes)) {
      appendMove(pairs, {start, target, count * elementBytes});
    } else {
      appendMove(pairs, {start, target, elementBytes, count, source.stride, destination.stride});
    }
    read = (read + count) % source.count;
    written = (written + count) % destination.count;
    if (read == 0) from = from.subspan(1);
    if (written == 0) to = to.subspan(1);
  }
  std::ranges::copy(foldSeries(pairs), std::back_inserter(moves));
}

std::vector<Move> foldSeries(std::span<const Move> moves) {
  std::vector<Move> folded;
  while (!moves.empty()) {
    const Move& first = moves.front();
    Move series = leadingSeries(moves);
    if (series.rows <= first.rows) {
      folded.push_back(first);
      moves = moves.subspan(1);
      continue;
    }
    // The two loops change places: one move for each row of the first, along the whole series.
    for (std::size_t row = 0; row < first.rows; ++row) {
      series.source = first.row(row).source;
      series.destination = first.row(row).destination;
      folded.push_back(series);
    }
    moves = moves.subspan(series.rows);
  }
  return folded;
}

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

#include "compiler/moves.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>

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

}  // namespace tilesim

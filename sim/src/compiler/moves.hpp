#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "compiler/variable_places.hpp"
#include "tilesim/codelets/copy.hpp"

namespace tilesim {

/// Evenly spaced rows of bytes, to be copied from one buffer to another.
struct Move {
  Place source;
  Place destination;
  std::size_t bytes;
  std::size_t rows = 1;
  std::size_t sourceStride = 0;  // In bytes, from one row to the next.
  std::size_t destinationStride = 0;

  Move row(std::size_t index) const {
    return {source + index * sourceStride, destination + index * destinationStride, bytes};
  }

  /// The bytes [first, first + count) of every row.
  Move columns(std::size_t first, std::size_t count) const {
    return {source + first, destination + first, count, rows, sourceStride, destinationStride};
  }

  /// Cuts a single row into the bytes before the destination's first whole unit, its whole units,
  /// and the bytes after them. Any of these may be empty.
  std::array<Move, 3> cutAtMultiplesOf(std::size_t unit) const {
    const std::size_t head =
        std::min(bytes, roundUp(destination.offset, unit) - destination.offset);
    const std::size_t tail = (bytes - head) % unit;
    return {columns(0, head), columns(head, bytes - head - tail), columns(bytes - tail, tail)};
  }
};

/// Lengthens the last move where it can.
void appendMove(std::vector<Move>& moves, const Move& move);

/// Adds the moves that copy one list of elements to another of the same length.
void appendMoves(std::vector<Move>& moves, std::span<const Extent> from, std::span<const Extent> to,
                 std::size_t elementBytes);

/// Returns moves with the same effect, in which each evenly spaced series is one strided move.
std::vector<Move> foldSeries(std::span<const Move> moves);

/// A `CopyPiece` without its addresses.
struct PlannedPiece {
  const CopyRoutine* routine;
  Place source;
  Place destination;
  std::size_t count;
  std::size_t sourceStride = 1;
  std::size_t destinationStride = 1;
};

/// Turns one tile's moves into a list of pieces for each worker. The lists take about equally long,
/// and no two write the same word.
std::vector<std::vector<PlannedPiece>> planCopyLists(std::span<const Move> moves, unsigned workers);

}  // namespace tilesim

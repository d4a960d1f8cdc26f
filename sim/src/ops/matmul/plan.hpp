#pragma once

#include <cstddef>

#include "support/shape.hpp"
#include "tilesim/codelets/matmul.hpp"
#include "tilesim/sim/matmul.hpp"

namespace tilesim {

/// A product as `batches` times [rows, depth] by [depth, columns]. Where y is a single matrix, all
/// of x's count as one tall one.
struct MatmulShape {
  /// By NumPy's rules. Throws if the shapes do not go together.
  MatmulShape(const Shape& x, const Shape& y);

  /// The number of the operand's matrix that a batch uses.
  std::size_t matrixOf(MatmulSide side, std::size_t batch) const;
  std::size_t matrices(MatmulSide side) const;
  bool hasProducts() const { return batches != 0 && rows != 0 && depth != 0 && columns != 0; }

  std::size_t batches;
  std::size_t rows;
  std::size_t depth;
  std::size_t columns;
  Shape result;

 private:
  Shape xBatches_;
  Shape yBatches_;
  Shape resultBatches_;
};

struct MatmulTypes {
  /// Throws unless the matrix unit, on some chip, can do it.
  MatmulTypes(Type operands, const MatmulOptions& options);

  Type input;  // What the unit is given, which is half for quarters with float partials.
  Type partials;
  Type result;
};

/// A dimension in equal parts. Zeros pad it to their total.
struct MatmulCut {
  std::size_t size = 1;
  std::size_t count = 1;
};

/// The result is cut into blocks, and the sums of each block into parts. Each part has a tile.
///
/// The chip works through the blocks in passes. In a pass, each tile fetches and multiplies its
/// part in one or more stages, as memory allows, and then the parts are summed.
struct MatmulPlan {
  MatmulShape shape;
  MatmulTypes types;
  MatmulCut batches;
  MatmulCut rows;
  MatmulCut columns;
  MatmulCut depth;
  std::size_t stages = 1;
  std::size_t blocksInPass = 1;
  /// The result is the sums as they lie, and not a linear copy of them.
  bool leavesResultInPlace = false;

  /// In elements: the depth of one round of the unit, and of one stage.
  std::size_t roundDepth() const { return kMatmulRoundBytes / sizeOf(types.input); }
  std::size_t stageDepth() const { return depth.size / stages; }
  std::size_t blocks() const { return batches.count * rows.count * columns.count; }
  std::size_t blockElements() const { return batches.size * rows.size * columns.size; }
  std::size_t tiles() const { return blocksInPass * depth.count; }
  bool needsSums() const { return depth.count > 1 || types.partials != types.result; }
  /// What one tile sums of a block, in elements.
  std::size_t pieceElements() const {
    return roundUp(ceilDiv(blockElements(), depth.count), kQuadBytes / sizeOf(types.partials));
  }

  /// The block of the pass whose tiles sum this one's pieces. It is the next, because a tile would
  /// take longer to copy its own terms than to receive them.
  std::size_t placeOfSums(std::size_t place) const {
    return depth.count == 1 ? place : (place + 1) % blocksInPass;
  }

  /// Of the first part, given that of the result's first element.
  unsigned firstTile(unsigned tileOfResult, const Target& target) const {
    const auto ahead = static_cast<unsigned>(leavesResultInPlace ? placeOfSums(0) : 0);
    return (tileOfResult + target.tiles - ahead) % target.tiles;
  }

  /// Which of the cuts' parts a block has.
  struct Block {
    std::size_t batch;
    std::size_t row;
    std::size_t column;
  };
  Block block(std::size_t index) const {
    return {index / columns.count / rows.count, index / columns.count % rows.count,
            index % columns.count};
  }
};

/// The plan that should take the fewest cycles, of those that fit. The shape must have products.
MatmulPlan planMatmul(const Target& target, const MatmulShape& shape, Type operands,
                      const MatmulOptions& options);

}  // namespace tilesim

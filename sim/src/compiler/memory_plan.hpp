#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tilesim/codelets/codelet.hpp"
#include "tilesim/isa/memory_map.hpp"
#include "tilesim/model/target.hpp"

namespace tilesim {

/// The smallest store, and the exchange's unit.
inline constexpr std::size_t kWordBytes = 4;

enum class BlockId : std::uint32_t {};
enum class BufferId : std::uint32_t {};

/// A byte of some tile's memory, before it has an address. Buffers start `kMaxAlignment`-aligned,
/// or as a field asks, and are padded to the former, so the offset tells the alignment.
struct Place {
  BufferId buffer{};
  std::size_t offset = 0;

  Place operator+(std::size_t bytes) const { return {buffer, offset + bytes}; }
  Place operator-(std::size_t bytes) const { return {buffer, offset - bytes}; }
  bool operator==(const Place&) const = default;
  std::strong_ordering operator<=>(const Place&) const = default;
};

struct Region {
  Place place;
  std::size_t bytes = 0;
};

/// A block's part on one tile.
struct Buffer {
  unsigned tile;
  std::size_t bytes = 0;
  /// Those that should be in other memory elements.
  std::vector<BufferId> apartFrom;
  /// Should start an element of interleaved memory, clear of what lies before it.
  bool wantsOwnElements = false;
  std::uint8_t alignment = kMaxAlignment;
};

/// One thing, such as a variable, that should have the same address on all of its tiles.
struct Block {
  static constexpr std::size_t kPermanent = 0;

  struct OnTile {
    unsigned tile;
    BufferId id;
  };

  std::string description;
  /// A temporary lives for one step, and shares its space with those of other steps.
  std::size_t step = kPermanent;
  std::vector<OnTile> buffers;  // By rising tile.
};

/// Everything that needs room in tile memory, between the code and the reserved bytes at the top.
class MemoryPlan {
 public:
  MemoryPlan(const Target& target, Address codeEnd, Address reservedBegin);

  BlockId addBlock(std::string description);
  /// The block lives until the next `endStep`.
  BlockId addTemporary(std::string description);
  void endStep() { ++step_; }

  /// Adds bytes to the end of the block's buffer on that tile.
  Place reserve(BlockId block, unsigned tile, std::size_t bytes,
                std::size_t alignment = kMaxAlignment);

  void keepApart(BufferId first, BufferId second);
  /// Notes what a field asks of the buffer that holds its tensor.
  void suit(BufferId id, const TensorField& field);

  /// What each tile needs, tightly packed. Throws, for the lowest tile that has too little.
  std::vector<std::uint32_t> checkFit() const;

  const Buffer& operator[](BufferId id) const { return buffers_[static_cast<std::size_t>(id)]; }
  unsigned tileOf(Place place) const { return (*this)[place.buffer].tile; }
  const std::vector<Buffer>& buffers() const { return buffers_; }
  /// The permanent blocks, then the temporaries by step. Within each, those on most tiles are
  /// first.
  std::vector<const Block*> blocksByStep() const;

  unsigned tiles() const { return tiles_; }
  Address begin() const { return begin_; }
  Address end() const { return end_; }

 private:
  [[noreturn]] void refuse(unsigned tile, std::size_t bytes, std::size_t step) const;

  unsigned tiles_;
  Address begin_;
  Address end_;
  std::uint32_t memoryBytes_;
  std::size_t step_ = Block::kPermanent + 1;
  std::vector<Block> blocks_;
  std::vector<Buffer> buffers_;
};

/// How high one tile's memory is filled, as blocks arrive in the order of `blocksByStep`.
class Level {
 public:
  explicit Level(std::size_t start) : permanent_(start), current_(start) {}

  std::size_t before(const Block& block) const {
    return block.step == step_ ? current_ : permanent_;
  }

  void raise(const Block& block, std::size_t to) {
    if (block.step == Block::kPermanent) permanent_ = to;
    current_ = to;
    step_ = block.step;
  }

 private:
  std::size_t permanent_;
  std::size_t current_;
  std::size_t step_ = Block::kPermanent;
};

}  // namespace tilesim

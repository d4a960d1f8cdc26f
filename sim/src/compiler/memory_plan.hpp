#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "graph/graph_data.hpp"
#include "tilesim/codelets/codelet.hpp"
#include "tilesim/isa/memory_map.hpp"
#include "tilesim/model/schedule.hpp"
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
  /// The buffers that should be in other memory elements.
  std::vector<BufferId> apartFrom;
  /// Whether it should start an element of interleaved memory, clear of what lies before it.
  bool wantsOwnElements = false;
  std::uint8_t alignment = kMaxAlignment;
  /// Whether it lies with its like at the top of memory, and not among the pools below.
  bool isHigh = false;
  /// Where it must start. All others then keep clear of it, whatever its lifetime.
  std::optional<Address> pinnedAt;
};

/// One thing, such as a variable, that should have the same address on all of its tiles.
struct Block {
  /// A table is what the compiler adds to run vertices: their states, lists and order.
  enum class Kind : std::uint8_t { Variable, Table, Temporary };

  struct OnTile {
    unsigned tile;
    BufferId id;
  };

  Kind kind;
  std::string description;
  Lifetime lifetime;
  std::vector<OnTile> buffers;  // By rising tile.

  /// Null if it has no part there.
  const OnTile* findOn(unsigned tile) const;
};

/// Everything that needs room in tile memory, between the code and the reserved bytes at the top.
/// The permanent blocks come first, and then each pool lies above the one before.
class MemoryPlan {
 public:
  /// A block gets or gives up its memory.
  struct Event {
    const Block* block;
    bool isRelease;
  };

  MemoryPlan(const Target& target, Address codeEnd, Address reservedBegin);

  BlockId addBlock(std::string description, Block::Kind kind = Block::Kind::Table,
                   const Lifetime& lifetime = {});
  /// The block lives until the next `endStep`, in a pool that only such blocks use.
  BlockId addTemporary(std::string description);
  void endStep() { ++step_; }

  /// Adds bytes to the end of the block's buffer on that tile.
  Place reserve(BlockId block, unsigned tile, std::size_t bytes,
                std::size_t alignment = kMaxAlignment);

  /// Once it has all its bytes, puts the block's buffers where their byte `offset` is at `address`.
  /// Throws if that is not free memory. It is for the caller to keep such blocks off each other.
  void pin(BlockId block, Address address, std::size_t offset);
  void keepApart(BufferId first, BufferId second);
  /// Gives the buffer the alignment and the memory elements that the field asks for.
  void meetNeedsOf(const TensorField& field, BufferId id);

  /// Returns what each tile needs without gaps. Throws for the lowest tile that has too little.
  std::vector<std::uint32_t> checkFit() const;

  const Buffer& operator[](BufferId id) const { return buffers_[static_cast<std::size_t>(id)]; }
  unsigned tileOf(Place place) const { return (*this)[place.buffer].tile; }
  const std::vector<Buffer>& buffers() const { return buffers_; }
  const std::vector<Block>& blocks() const { return blocks_; }
  std::vector<Block> takeBlocks() && { return std::move(blocks_); }
  /// By pool, and then by time. Of blocks that start together, those on most tiles are first.
  std::vector<Event> events() const;

  unsigned tiles() const { return tiles_; }
  Address begin() const { return begin_; }
  Address end() const { return end_; }

 private:
  std::vector<const Block*> blocksAtPeak(unsigned tile) const;
  [[noreturn]] void refuse(unsigned tile, std::size_t bytes) const;

  unsigned tiles_;
  Address begin_;
  Address end_;
  std::uint32_t memoryBytes_;
  std::size_t step_ = 0;
  std::vector<Block> blocks_;
  std::vector<Buffer> buffers_;
};

/// The address of each buffer of a plan.
class Addresses {
 public:
  /// The plan must have passed `checkFit`. Throws if the gaps between buffers leave too little
  /// room.
  explicit Addresses(const MemoryPlan& plan);

  TileAddress operator[](Place place) const {
    const TileAddress& start = starts_[static_cast<std::size_t>(place.buffer)];
    return {start.tile, static_cast<Address>(start.address + place.offset)};
  }

  /// Whether two regions of one tile, each with its read-ahead, have no memory element in common.
  bool areApart(const Region& first, const Region& second) const;

 private:
  std::vector<TileAddress> starts_;
};

}  // namespace tilesim

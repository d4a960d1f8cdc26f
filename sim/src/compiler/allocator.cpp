#include "compiler/allocator.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "support/multiples.hpp"

namespace tilesim {
namespace {

struct Strategy {
  /// Tiles in lock step reach equal addresses with one vector access.
  bool sameAddress;
  bool keepApart;
  bool interleave = false;
};

/// Each is tried on the tiles where those before it left too many gaps. The last leaves none.
/// Separation saves simulated cycles, so it outranks equal addresses, which only save host time.
constexpr std::array<Strategy, 5> kStrategies = {
    {{true, true, true}, {true, true}, {false, true}, {true, false}, {false, false}}};

constexpr Address kUnplaced = 0;

Address clearOf(Address start, std::size_t bytes) {
  return endOfElement(static_cast<Address>(start + bytes + kReadAheadBytes - 1));
}

/// Stacks the blocks on some tiles, each above what is already there.
class Attempt {
 public:
  Attempt(const MemoryPlan& plan, Strategy strategy, std::vector<TileAddress>& starts)
      : plan_(plan),
        strategy_(strategy),
        starts_(starts),
        levels_(plan.tiles(), Level(plan.begin())),
        overflowed_(plan.tiles()) {}

  /// Returns the tiles on which it failed.
  std::vector<bool> run(const std::vector<bool>& tiles) && {
    for (TileAddress& start : starts_) {
      if (tiles[indexOf(start.tile)]) start.address = kUnplaced;
    }
    std::vector<BufferId> buffers;
    for (const Block* block : plan_.blocksByStep()) {
      buffers.clear();
      for (const auto& [tile, id] : block->buffers) {
        if (tiles[tile]) buffers.push_back(id);
      }
      place(*block, buffers);
    }
    return std::move(overflowed_);
  }

 private:
  Address& startOf(BufferId id) const { return starts_[static_cast<std::size_t>(id)].address; }

  Address lowestFor(const Block& block, BufferId id) const {
    auto lowest = static_cast<Address>(levels_[plan_[id].tile].before(block));
    if (strategy_.keepApart && plan_[id].wantsOwnElements) {
      lowest = std::max(clearOf(lowest, 0), strategy_.interleave ? kInterleavedBase : 0);
    }
    for (const BufferId other : plan_[id].apartFrom) {
      if (strategy_.keepApart && startOf(other) != kUnplaced) {
        lowest = std::max(lowest, clearOf(startOf(other), plan_[other].bytes));
      }
    }
    return std::min(lowest, plan_.end());
  }

  void place(const Block& block, const std::vector<BufferId>& buffers) {
    Address common = 0;
    if (strategy_.sameAddress) {
      for (const BufferId id : buffers) common = std::max(common, lowestFor(block, id));
    }
    for (const BufferId id : buffers) {
      const Buffer& buffer = plan_[id];
      startOf(id) =
          static_cast<Address>(roundUp(std::max(common, lowestFor(block, id)), buffer.alignment));
      const std::size_t end = startOf(id) + roundUp(buffer.bytes, kMaxAlignment);
      levels_[buffer.tile].raise(block, end);
      if (end > plan_.end()) overflowed_[buffer.tile] = true;
    }
  }

  const MemoryPlan& plan_;
  Strategy strategy_;
  std::vector<TileAddress>& starts_;
  std::vector<Level> levels_;
  std::vector<bool> overflowed_;
};

}  // namespace

Addresses::Addresses(const MemoryPlan& plan) {
  starts_.reserve(plan.buffers().size());
  for (const Buffer& buffer : plan.buffers()) starts_.push_back({TileId{buffer.tile}, kUnplaced});
  std::vector<bool> tiles(plan.tiles(), true);
  for (const Strategy& strategy : kStrategies) {
    tiles = Attempt(plan, strategy, starts_).run(tiles);
    if (std::ranges::count(tiles, true) == 0) break;
  }
}

bool Addresses::areApart(const Region& first, const Region& second) const {
  const Address a = (*this)[first.place].address;
  const Address b = (*this)[second.place].address;
  return clearOf(a, first.bytes) <= b || clearOf(b, second.bytes) <= a;
}

}  // namespace tilesim

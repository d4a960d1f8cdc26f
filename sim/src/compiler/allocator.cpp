// Gives the buffers of a memory plan their addresses.

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include <boost/icl/interval_set.hpp>
#include <fmt/core.h>

#include "compiler/memory_plan.hpp"
#include "support/shape.hpp"
#include "tilesim/sim/tensor.hpp"

namespace tilesim {
namespace {

struct Strategy {
  /// Tiles in lock step reach equal addresses with one vector access.
  bool sameAddress;
  bool keepApart;
  bool interleave = false;
};

/// Each is tried on the tiles where those before it left too many gaps. The last leaves none of its
/// own. Separation saves simulated cycles, so it outranks equal addresses, which only save host
/// time.
constexpr std::array<Strategy, 5> kStrategies = {
    {{true, true, true}, {true, true}, {false, true}, {true, false}, {false, false}}};

constexpr Address kUnplaced = 0;
/// $CCCSLOAD has 20 bits.
constexpr Address kHighLimit = 1U << 20;

/// The start of the first memory element after those bytes and their read-ahead.
std::size_t clearOf(std::size_t start, std::size_t bytes) {
  return endOfElement(static_cast<Address>(start + bytes + kReadAheadBytes - 1));
}

bool shareNoElement(std::size_t a, std::size_t aBytes, std::size_t b, std::size_t bBytes) {
  return clearOf(a, aBytes) <= b || clearOf(b, bBytes) <= a;
}

/// The addresses that are in use on one tile.
class TileMemory {
 public:
  explicit TileMemory(std::size_t begin) : floor_(begin), top_(begin) {}

  /// Leaves what is below the top to the pools so far.
  void startPool() {
    floor_ = top_;
    taken_.clear();
  }

  /// Keeps all the pools out of those addresses.
  void exclude(Interval addresses) { excluded_ = addresses; }

  /// Returns `address` if there is room for the bytes, and otherwise a higher one to try.
  std::size_t firstFit(std::size_t address, std::size_t bytes) const {
    address = std::max(address, floor_);
    if (address < excluded_.end && address + bytes > excluded_.begin) return excluded_.end;
    if (address >= top_) return address;
    for (auto next = taken_.lower_bound({address, address + 1});
         next != taken_.end() && next->lower() < address + bytes; ++next) {
      address = next->upper();
    }
    return address;
  }

  void take(std::size_t address, std::size_t bytes, bool isPermanent) {
    top_ = std::max(top_, address + bytes);
    if (isPermanent) {
      floor_ = top_;
    } else {
      taken_.add(Range(address, address + bytes));
    }
  }

  void release(std::size_t address, std::size_t bytes) {
    taken_.subtract(Range(address, address + bytes));
  }

  std::size_t top() const { return top_; }

 private:
  using Range = boost::icl::right_open_interval<std::size_t>;

  std::size_t floor_;
  std::size_t top_;
  Interval excluded_;
  boost::icl::interval_set<std::size_t, std::less, Range> taken_;  // Above the floor.
};

/// Places the blocks on some of the tiles, by one strategy.
class Allocator {
 public:
  Allocator(const MemoryPlan& plan, Strategy strategy, std::vector<TileAddress>& starts)
      : plan_(plan),
        strategy_(strategy),
        starts_(starts),
        memories_(plan.tiles(), TileMemory(plan.begin())),
        pinned_(plan.tiles()) {}

  /// Returns the tiles on which it failed.
  std::vector<bool> run(const std::vector<MemoryPlan::Event>& events,
                        const std::vector<bool>& tiles) && {
    for (TileAddress& start : starts_) {
      if (tiles[indexOf(start.tile)]) start.address = kUnplaced;
    }
    for (std::size_t i = 0; i < starts_.size(); ++i) {
      const Buffer& buffer = plan_.buffers()[i];
      if (!buffer.pinnedAt) continue;
      starts_[i].address = *buffer.pinnedAt;
      pinned_[buffer.tile].push_back(static_cast<BufferId>(i));
    }
    std::vector<bool> overflowed(plan_.tiles());
    if (std::ranges::any_of(plan_.buffers(), &Buffer::isHigh)) {
      // They are packed from the bottom like any others, and then raised together.
      const bool keepApart = std::exchange(strategy_.keepApart, false);
      placeAll(events, tiles, true);
      strategy_.keepApart = keepApart;
      overflowed = raiseHighBuffers(tiles);
    }
    placeAll(events, tiles, false);
    for (unsigned tile = 0; tile < plan_.tiles(); ++tile) {
      if (memories_[tile].top() > plan_.end()) overflowed[tile] = true;
    }
    return overflowed;
  }

 private:
  void placeAll(const std::vector<MemoryPlan::Event>& events, const std::vector<bool>& tiles,
                bool high) {
    std::size_t pool = Lifetime::kPermanentPool;
    std::vector<BufferId> buffers;
    for (const auto [block, isRelease] : events) {
      if (std::exchange(pool, block->lifetime.pool) != block->lifetime.pool) {
        std::ranges::for_each(memories_, &TileMemory::startPool);
      }
      buffers.clear();
      for (const auto& [tile, id] : block->buffers) {
        if (tiles[tile] && plan_[id].isHigh == high && !plan_[id].pinnedAt) buffers.push_back(id);
      }
      isRelease ? release(buffers) : place(buffers, pool == Lifetime::kPermanentPool);
    }
  }

  /// Empties the memories below them. Returns the tiles on which they do not fit.
  std::vector<bool> raiseHighBuffers(const std::vector<bool>& tiles) {
    const std::size_t ceiling = std::min(plan_.end(), kHighLimit);
    const std::size_t highest = std::ranges::max_element(memories_, {}, &TileMemory::top)->top();
    std::vector<bool> overflowed(plan_.tiles());
    std::vector<Address> rises(plan_.tiles());
    for (unsigned tile = 0; tile < plan_.tiles(); ++tile) {
      const std::size_t own = std::exchange(memories_[tile], TileMemory(plan_.begin())).top();
      if (own == plan_.begin()) continue;
      const std::size_t top = strategy_.sameAddress ? highest : own;
      overflowed[tile] = top > ceiling;
      rises[tile] =
          static_cast<Address>((ceiling - std::min(top, ceiling)) / kQuadBytes * kQuadBytes);
      memories_[tile].exclude({plan_.begin() + rises[tile], ceiling});
    }
    for (std::size_t i = 0; i < starts_.size(); ++i) {
      const Buffer& buffer = plan_.buffers()[i];
      if (buffer.isHigh && tiles[buffer.tile]) starts_[i].address += rises[buffer.tile];
    }
    return overflowed;
  }

  Address& startOf(BufferId id) const { return starts_[static_cast<std::size_t>(id)].address; }
  std::size_t bytesOf(BufferId id) const { return roundUp(plan_[id].bytes, kMaxAlignment); }

  /// Returns `address` if the buffer can start there, and otherwise a higher one to try.
  std::size_t skipObstacles(BufferId id, std::size_t address) const {
    const Buffer& buffer = plan_[id];
    address = roundUp(memories_[buffer.tile].firstFit(address, bytesOf(id)), buffer.alignment);
    for (const BufferId other : pinned_[buffer.tile]) {
      const Address start = startOf(other);
      if (strategy_.keepApart && buffer.wantsOwnElements) {
        if (!shareNoElement(address, buffer.bytes, start, plan_[other].bytes))
          address = clearOf(start, plan_[other].bytes);
      } else if (address < start + bytesOf(other) && start < address + bytesOf(id)) {
        address = start + bytesOf(other);
      }
    }
    if (!strategy_.keepApart) return address;
    for (const BufferId other : buffer.apartFrom) {
      const Address start = startOf(other);
      if (start != kUnplaced && !shareNoElement(address, buffer.bytes, start, plan_[other].bytes)) {
        address = clearOf(start, plan_[other].bytes);
      }
    }
    return address;
  }

  /// The lowest address that suits all the buffers, which are on different tiles.
  std::size_t lowestFor(std::span<const BufferId> buffers) const {
    std::size_t address = 0;
    for (const BufferId id : buffers) {
      if (!strategy_.keepApart || !plan_[id].wantsOwnElements) continue;
      address = std::max({address, clearOf(memories_[plan_[id].tile].top(), 0),
                          std::size_t{strategy_.interleave ? kInterleavedBase : 0}});
    }
    for (std::size_t suited = 0, i = 0; suited < buffers.size() && address < plan_.end();) {
      const std::size_t next = skipObstacles(buffers[i], address);
      if (std::exchange(address, next) != next) {
        suited = 0;
      } else {
        ++suited;
        i = (i + 1) % buffers.size();
      }
    }
    return std::min<std::size_t>(address, plan_.end());
  }

  void place(std::span<const BufferId> buffers, bool isPermanent) {
    const std::size_t common = strategy_.sameAddress ? lowestFor(buffers) : 0;
    for (const BufferId& id : buffers) {
      startOf(id) = static_cast<Address>(strategy_.sameAddress ? common : lowestFor({&id, 1}));
      memories_[plan_[id].tile].take(startOf(id), bytesOf(id), isPermanent);
    }
  }

  void release(std::span<const BufferId> buffers) {
    for (const BufferId id : buffers) memories_[plan_[id].tile].release(startOf(id), bytesOf(id));
  }

  const MemoryPlan& plan_;
  Strategy strategy_;
  std::vector<TileAddress>& starts_;
  std::vector<TileMemory> memories_;
  std::vector<std::vector<BufferId>> pinned_;  // By tile.
};

}  // namespace

Addresses::Addresses(const MemoryPlan& plan) {
  starts_.reserve(plan.buffers().size());
  for (const Buffer& buffer : plan.buffers()) starts_.push_back({TileId{buffer.tile}, kUnplaced});
  const std::vector<MemoryPlan::Event> events = plan.events();
  std::vector<bool> tiles(plan.tiles(), true);
  for (const Strategy& strategy : kStrategies) {
    tiles = Allocator(plan, strategy, starts_).run(events, tiles);
    if (std::ranges::count(tiles, true) == 0) return;
  }
  throw Error(
      fmt::format("the graph does not fit: on tile {}, the gaps that earlier values leave are too "
                  "small for later ones",
                  std::ranges::find(tiles, true) - tiles.begin()));
}

bool Addresses::areApart(const Region& first, const Region& second) const {
  return shareNoElement((*this)[first.place].address, first.bytes, (*this)[second.place].address,
                        second.bytes);
}

}  // namespace tilesim

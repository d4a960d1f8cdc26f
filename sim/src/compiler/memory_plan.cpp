#include "compiler/memory_plan.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "support/shape.hpp"

namespace tilesim {
namespace {

constexpr std::size_t kLargestNamed = 5;
constexpr std::size_t kTemporariesPool = std::numeric_limits<std::size_t>::max();

/// The first buffer on that tile or a higher one. Tiles usually come in rising order.
auto firstFrom(const std::vector<Block::OnTile>& parts, unsigned tile) {
  if (parts.empty() || parts.back().tile < tile) return parts.end();
  if (parts.back().tile == tile) return parts.end() - 1;
  return std::ranges::lower_bound(parts, tile, {}, &Block::OnTile::tile);
}

/// With the padding that may come before and after it.
std::size_t roomFor(const Buffer& buffer) {
  return roundUp(buffer.bytes, kMaxAlignment) + buffer.alignment - kMaxAlignment;
}

/// Follows the bytes that one tile needs, through the plan's events.
class Usage {
 public:
  explicit Usage(std::size_t fixedBytes) : now_(fixedBytes), peak_(fixedBytes) {}

  /// Returns whether that made a new peak.
  bool add(const MemoryPlan::Event& event, const Buffer& buffer) {
    if (std::exchange(pool_, event.block->lifetime.pool) != event.block->lifetime.pool)
      now_ = peak_;
    now_ = event.isRelease ? now_ - roomFor(buffer) : now_ + roomFor(buffer);
    return std::exchange(peak_, std::max(peak_, now_)) < now_;
  }

  std::size_t peak() const { return peak_; }

 private:
  std::size_t now_;
  std::size_t peak_;
  std::size_t pool_ = Lifetime::kPermanentPool;
};

}  // namespace

const Block::OnTile* Block::findOn(unsigned tile) const {
  const auto part = firstFrom(buffers, tile);
  return part != buffers.end() && part->tile == tile ? &*part : nullptr;
}

MemoryPlan::MemoryPlan(const Target& target, Address codeEnd, Address reservedBegin)
    : tiles_(target.tiles),
      begin_(static_cast<Address>(roundUp(codeEnd, kMaxAlignment))),
      end_(reservedBegin),
      memoryBytes_(target.memoryBytes) {}

BlockId MemoryPlan::addBlock(std::string description, Block::Kind kind, const Lifetime& lifetime) {
  blocks_.push_back({kind, std::move(description), lifetime, {}});
  return static_cast<BlockId>(blocks_.size() - 1);
}

BlockId MemoryPlan::addTemporary(std::string description) {
  return addBlock(std::move(description), Block::Kind::Temporary, {kTemporariesPool, step_, step_});
}

Place MemoryPlan::reserve(BlockId block, unsigned tile, std::size_t bytes, std::size_t alignment) {
  auto& parts = blocks_[static_cast<std::size_t>(block)].buffers;
  auto part = firstFrom(parts, tile);
  if (part == parts.end() || part->tile != tile) {
    part = parts.insert(part, {tile, static_cast<BufferId>(buffers_.size())});
    buffers_.push_back({tile});
  }
  Buffer& buffer = buffers_[static_cast<std::size_t>(part->id)];
  const std::size_t offset = roundUp(buffer.bytes, alignment);
  buffer.bytes = offset + bytes;
  return {part->id, offset};
}

void MemoryPlan::pin(BlockId block, Address address, std::size_t offset) {
  const Block& pinned = blocks_[static_cast<std::size_t>(block)];
  for (const Block::OnTile& part : pinned.buffers) {
    Buffer& buffer = buffers_[static_cast<std::size_t>(part.id)];
    if (address < begin_ + offset || address - offset + buffer.bytes > end_) {
      throw Error(fmt::format(
          "{} cannot have its {} bytes at {:#x}: between the code and the scratch, memory is free "
          "from {:#x} up to {:#x}",
          pinned.description, buffer.bytes - offset, address, begin_, end_));
    }
    buffer.pinnedAt = address - offset;
  }
}

void MemoryPlan::keepApart(BufferId first, BufferId second) {
  buffers_[static_cast<std::size_t>(first)].apartFrom.push_back(second);
  buffers_[static_cast<std::size_t>(second)].apartFrom.push_back(first);
}

void MemoryPlan::meetNeedsOf(const TensorField& field, BufferId id) {
  Buffer& buffer = buffers_[static_cast<std::size_t>(id)];
  buffer.wantsOwnElements |= field.ownElements;
  buffer.isHigh |= field.wantsInterleaved;
  buffer.alignment = std::max(buffer.alignment, static_cast<std::uint8_t>(field.alignment));
}

std::vector<MemoryPlan::Event> MemoryPlan::events() const {
  std::vector<Event> events;
  for (const Block& block : blocks_) {
    if (block.buffers.empty()) continue;
    events.push_back({&block, false});
    if (block.lifetime.last != Lifetime::kForever) events.push_back({&block, true});
  }
  std::ranges::sort(events, {}, [this](const Event& event) {
    const auto [pool, first, last] = event.block->lifetime;
    return std::tuple(pool, event.isRelease ? last : first, event.isRelease,
                      tiles_ - event.block->buffers.size(), event.block);
  });
  return events;
}

std::vector<std::uint32_t> MemoryPlan::checkFit() const {
  std::vector<Usage> usage(tiles_, Usage(memoryBytes_ + begin_ - end_));
  for (const Event& event : events()) {
    for (const auto& [tile, id] : event.block->buffers) usage[tile].add(event, (*this)[id]);
  }
  std::vector<std::uint32_t> used(tiles_);
  for (unsigned tile = 0; tile < tiles_; ++tile) {
    if (usage[tile].peak() > memoryBytes_) refuse(tile, usage[tile].peak());
    used[tile] = static_cast<std::uint32_t>(usage[tile].peak());
  }
  return used;
}

/// Of each pool, the blocks that are alive when the pool is fullest on that tile.
std::vector<const Block*> MemoryPlan::blocksAtPeak(unsigned tile) const {
  std::map<std::size_t, std::size_t> peakTimes;
  Usage usage(0);
  for (const Event& event : events()) {
    const Block::OnTile* part = event.block->findOn(tile);
    const Lifetime& lifetime = event.block->lifetime;
    if (part != nullptr && usage.add(event, (*this)[part->id]))
      peakTimes[lifetime.pool] = lifetime.first;
  }
  std::vector<const Block*> blocks;
  for (const Block& block : blocks_) {
    const auto [pool, first, last] = block.lifetime;
    if (block.findOn(tile) != nullptr && first <= peakTimes[pool] && peakTimes[pool] <= last) {
      blocks.push_back(&block);
    }
  }
  return blocks;
}

void MemoryPlan::refuse(unsigned tile, std::size_t bytes) const {
  using Item = std::pair<std::size_t, std::string_view>;
  std::vector<Item> items = {{begin_ - kMemoryBase, "code"},
                             {kMemoryBase + memoryBytes_ - end_, "scratch and stack"}};
  for (const Block* block : blocksAtPeak(tile)) {
    items.emplace_back((*this)[block->findOn(tile)->id].bytes, block->description);
  }
  std::ranges::sort(items, std::greater{});
  // In a long program, the vertices' states are each small, and together the most.
  const std::size_t others = items.size() - std::min(items.size(), kLargestNamed);
  std::size_t otherBytes = 0;
  for (const Item& item : std::span(items).last(others)) otherBytes += item.first;
  items.resize(items.size() - others);
  std::string largest;
  for (const auto& [size, description] : items) {
    largest += fmt::format("{}{} ({} bytes)", largest.empty() ? "" : ", ", description, size);
  }
  if (otherBytes > items.back().first) {
    largest += fmt::format("; {} smaller ones, such as each step's vertices, take {} bytes", others,
                           otherBytes);
  }
  throw Error(
      fmt::format("the graph does not fit: tile {} needs at least {} bytes and has {}; the largest "
                  "things there are {}",
                  tile, bytes, memoryBytes_, largest));
}

}  // namespace tilesim

#include "compiler/memory_plan.hpp"

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "support/multiples.hpp"

namespace tilesim {
namespace {

constexpr std::size_t kLargestNamed = 5;

/// The first buffer on that tile or a higher one. Tiles usually come in rising order.
auto firstFrom(const std::vector<Block::OnTile>& parts, unsigned tile) {
  if (parts.empty() || parts.back().tile < tile) return parts.end();
  if (parts.back().tile == tile) return parts.end() - 1;
  return std::ranges::lower_bound(parts, tile, {}, &Block::OnTile::tile);
}

}  // namespace

MemoryPlan::MemoryPlan(const Target& target, Address codeEnd, Address reservedBegin)
    : tiles_(target.tiles),
      begin_(static_cast<Address>(roundUp(codeEnd, kMaxAlignment))),
      end_(reservedBegin),
      memoryBytes_(target.memoryBytes) {}

BlockId MemoryPlan::addBlock(std::string description) {
  blocks_.push_back({std::move(description), Block::kPermanent, {}});
  return static_cast<BlockId>(blocks_.size() - 1);
}

BlockId MemoryPlan::addTemporary(std::string description) {
  const BlockId block = addBlock(std::move(description));
  blocks_.back().step = step_;
  return block;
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

void MemoryPlan::keepApart(BufferId first, BufferId second) {
  buffers_[static_cast<std::size_t>(first)].apartFrom.push_back(second);
  buffers_[static_cast<std::size_t>(second)].apartFrom.push_back(first);
}

void MemoryPlan::suit(BufferId id, const TensorField& field) {
  Buffer& buffer = buffers_[static_cast<std::size_t>(id)];
  buffer.wantsOwnElements |= field.ownElements;
  buffer.alignment = std::max(buffer.alignment, static_cast<std::uint8_t>(field.alignment));
}

std::vector<const Block*> MemoryPlan::blocksByStep() const {
  std::vector<const Block*> order(blocks_.size());
  std::ranges::transform(blocks_, order.begin(), [](const Block& block) { return &block; });
  std::ranges::sort(order, {}, [this](const Block* block) {
    return std::tuple(block->step, tiles_ - block->buffers.size(), block);
  });
  return order;
}

std::vector<std::uint32_t> MemoryPlan::checkFit() const {
  struct Peak {
    std::size_t bytes;
    std::size_t step;
  };
  const std::size_t fixed = memoryBytes_ + begin_ - end_;
  std::vector<Level> levels(tiles_, Level(fixed));
  std::vector<Peak> peaks(tiles_, {fixed, Block::kPermanent});
  for (const Block* block : blocksByStep()) {
    for (const auto& [tile, id] : block->buffers) {
      const Buffer& buffer = (*this)[id];
      const std::size_t largestGap = buffer.alignment - kMaxAlignment;
      const std::size_t to =
          levels[tile].before(*block) + roundUp(buffer.bytes, kMaxAlignment) + largestGap;
      levels[tile].raise(*block, to);
      if (to > peaks[tile].bytes) peaks[tile] = {to, block->step};
    }
  }
  std::vector<std::uint32_t> used(tiles_);
  for (unsigned tile = 0; tile < tiles_; ++tile) {
    if (peaks[tile].bytes > memoryBytes_) refuse(tile, peaks[tile].bytes, peaks[tile].step);
    used[tile] = static_cast<std::uint32_t>(peaks[tile].bytes);
  }
  return used;
}

void MemoryPlan::refuse(unsigned tile, std::size_t bytes, std::size_t step) const {
  using Item = std::pair<std::size_t, std::string_view>;
  std::vector<Item> items = {{begin_ - kMemoryBase, "code"},
                             {kMemoryBase + memoryBytes_ - end_, "scratch and stack"}};
  for (const Block& block : blocks_) {
    const auto found = std::ranges::find(block.buffers, tile, &Block::OnTile::tile);
    if (found != block.buffers.end() && (block.step == Block::kPermanent || block.step == step)) {
      items.emplace_back((*this)[found->id].bytes, block.description);
    }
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

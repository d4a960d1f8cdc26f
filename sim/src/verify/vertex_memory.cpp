#include "verify/vertex_memory.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "support/shape.hpp"

namespace tilesim {
namespace {

/// Further from a buffer than this, an address is not said to be beside it.
constexpr std::size_t kNearBytes = 4 * std::size_t{kReadAheadBytes};

bool contains(Interval range, std::size_t address) {
  return range.begin <= address && address < range.end;
}

/// The widest load that holds the first byte may start before it.
Interval withPadding(Interval range) {
  return {range.begin / kMaxAlignment * kMaxAlignment,
          roundUp(range.end + kReadAheadBytes, kMaxAlignment)};
}

void merge(std::vector<Interval>& ranges) {
  std::ranges::sort(ranges, {}, &Interval::begin);
  std::vector<Interval> merged;
  for (const Interval range : ranges) {
    if (merged.empty() || merged.back().end < range.begin) merged.push_back(range);
    merged.back().end = std::max(merged.back().end, range.end);
  }
  ranges = std::move(merged);
}

auto firstEndingAfter(const std::vector<Interval>& ranges, std::size_t address) {
  return std::ranges::upper_bound(ranges, address, {}, &Interval::end);
}

ByteMask bytesWithin(Address word, Interval range) {
  const auto below = [word](std::size_t limit) {
    return (1U << (std::clamp<std::size_t>(limit, word, word + kWordBytes) - word)) - 1;
  };
  return static_cast<ByteMask>(below(range.end) & ~below(range.begin));
}

ByteMask bytesWithin(Address word, const std::vector<Interval>& ranges) {
  ByteMask mask = 0;
  for (auto range = firstEndingAfter(ranges, word);
       range != ranges.end() && range->begin < word + kWordBytes; ++range) {
    mask |= bytesWithin(word, *range);
  }
  return mask;
}

bool covers(const std::vector<Interval>& ranges, Address address, unsigned bytes) {
  const auto range = firstEndingAfter(ranges, address);
  return range != ranges.end() && range->begin <= address && address + bytes <= range->end;
}

}  // namespace

bool haveOneLayout(const Executable& executable, const Footprints::Vertex& a,
                   const Footprints::Vertex& b) {
  const auto extentOf = [&](const Region& region) {
    return std::pair(region.bytes == 0 ? 0 : executable.addresses[region.place].address,
                     region.bytes);
  };
  const auto layoutOf = [&](const Footprints::Operand& operand) {
    return std::tuple(extentOf(operand.region), operand.name, operand.access, operand.elementBytes);
  };
  const Footprints& footprints = executable.footprints;
  return a.codelet == b.codelet && extentOf(a.state) == extentOf(b.state) &&
         std::ranges::equal(footprints.operandsOf(a), footprints.operandsOf(b), {}, layoutOf,
                            layoutOf);
}

VertexMemory::VertexMemory(const Executable& executable, const Footprints::Vertex& vertex,
                           bool isCalled)
    : tile_(executable.tile), isCalled_(isCalled), scratch_{tile_.stackOf(0), tile_.stackTop()} {
  const auto rangeOf = [&](const Region& region) {
    const std::size_t begin = executable.addresses[region.place].address;
    return Interval{begin, begin + region.bytes};
  };
  const Footprints::Names& names = executable.footprints.namesOf(vertex);
  codelet_ = names.codelet;
  state_ = rangeOf(vertex.state);
  owned_ = {state_};
  if (isCalled) writable_.push_back(scratch_);
  for (const DataSegment& data : executable.code->data) {
    writable_.push_back({data.address, data.address + data.bytes.size()});
    owned_.push_back(writable_.back());
  }
  for (const auto& [region, name, access, size] : executable.footprints.operandsOf(vertex)) {
    if (region.bytes == 0) continue;
    const Interval range = rangeOf(region);
    operands_.push_back({range, names.operands[name], access, size});
    owned_.push_back(range);
    if (access != Access::Input) writable_.push_back(range);
  }
  std::ranges::transform(owned_, std::back_inserter(readable_), withPadding);
  owned_.push_back({tile_.stackOf(0), kMemoryBase + tile_.memoryBytes});
  readable_.push_back(owned_.back());
  merge(owned_);
  merge(readable_);
  merge(writable_);
}

Interval VertexMemory::scratchOf(unsigned worker) const {
  return {tile_.stackOf(worker), tile_.scratchOf(worker) + kWorkerScratchBytes};
}

bool VertexMemory::owns(Address address, unsigned bytes) const {
  return covers(owned_, address, bytes);
}

bool VertexMemory::mayLoad(Address address, unsigned bytes) const {
  return covers(readable_, address, bytes);
}

bool VertexMemory::isPadding(Address word) const {
  return mayLoad(word, kWordBytes) && bytesWithin(word, owned_) == 0;
}

bool VertexMemory::isScratchOf(unsigned worker, Address address) const {
  return contains(scratchOf(worker), address);
}

bool VertexMemory::isInBuffer(Address address) const {
  return std::ranges::any_of(operands_,
                             [&](const Operand& each) { return contains(each.range, address); });
}

ByteMask VertexMemory::writableBytes(Address word, ContextId context) const {
  return isPrivateScratch(word, context) ? kWholeWord : bytesWithin(word, writable_);
}

std::string VertexMemory::describe(Address address) const {
  for (const Operand& operand : operands_) {
    if (!contains(operand.range, address)) continue;
    return fmt::format("element {} of {}'{}'", operand.elementAt(address),
                       operand.access == Access::Input ? "the input " : "", operand.name);
  }
  if (contains(state_, address)) {
    return fmt::format("offset {} of the vertex's state", address - state_.begin);
  }
  for (unsigned worker = 0; worker < tile_.workers; ++worker) {
    if (!isScratchOf(worker, address)) continue;
    if (address < tile_.scratchOf(worker)) return fmt::format("the stack of worker {}", worker);
    return fmt::format("offset {} of the scratch of worker {}", address - tile_.scratchOf(worker),
                       worker);
  }
  if (address < tile_.stackOf(0)) return describeGap(address);
  return fmt::format("address {:#x}, {} the supervisor's stack", address,
                     address < tile_.stackTop() ? "in" : "above");
}

std::string VertexMemory::describeGap(Address address) const {
  const auto distance = [address](const Operand& operand) {
    const auto [begin, end] = operand.range;
    return address < begin ? begin - address : address - end + 1;
  };
  // Running off the end of a buffer is likelier than starting before the next.
  const auto nearest = std::ranges::min_element(operands_, {}, [&](const Operand& operand) {
    return distance(operand) + (address < operand.range.begin ? kMaxAlignment : 0);
  });
  if (nearest == operands_.end() || distance(*nearest) > kNearBytes) {
    return fmt::format("address {:#x}", address);
  }
  return fmt::format("byte {} {} '{}'", distance(*nearest),
                     address < nearest->range.begin ? "before" : "after", nearest->name);
}

}  // namespace tilesim

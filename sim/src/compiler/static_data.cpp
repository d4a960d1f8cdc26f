#include "compiler/static_data.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/core.h>

namespace tilesim {
namespace {

/// Most states and tables are no longer, and so are allocated once.
constexpr std::size_t kUsualBytes = 64;

constexpr unsigned kCompactAddressBits = 20;
constexpr std::size_t kMaxShortCount = (1U << (32 - kCompactAddressBits)) - 1;

}  // namespace

std::span<std::byte> StaticData::bytesOf(const Region& region) {
  const auto buffer = static_cast<std::size_t>(region.place.buffer);
  if (buffer >= contents_.size()) contents_.resize(buffer + 1);
  std::vector<std::byte>& bytes = contents_[buffer];
  bytes.reserve(kUsualBytes);
  bytes.resize(std::max(bytes.size(), region.place.offset + region.bytes));
  return std::span(bytes).subspan(region.place.offset, region.bytes);
}

void StaticData::fill(const Region& region, std::span<const std::byte> pattern) {
  const std::span<std::byte> bytes = bytesOf(region);
  for (auto to = bytes.begin(); to != bytes.end();) to = std::ranges::copy(pattern, to).out;
}

void StaticData::putWord(Place at, std::size_t value) { putNumber({at, kWordBytes}, value); }

void StaticData::putNumber(const Region& region, std::size_t value) {
  for (std::byte& byte : bytesOf(region)) {
    byte = static_cast<std::byte>(std::exchange(value, value >> 8));
  }
}

void StaticData::putAddress(Place at, Place target, Address base) {
  pointers_.push_back({at, target, base});
}

void StaticData::putShortSpan(Place at, Place target, std::size_t count) {
  if (count > kMaxShortCount) {
    throw Error(fmt::format("a short span holds up to {} elements, not {}", kMaxShortCount, count));
  }
  compactPointers_.push_back({{at, kWordBytes}, target, 0, count << kCompactAddressBits});
}

void StaticData::putScaledPointer(Place at, Place target) {
  compactPointers_.push_back({{at, 2}, target, std::countr_zero(kQuadBytes), 0});
}

void StaticData::putFallback(Place at, const Fallback& fallback) {
  choices_.push_back({at, fallback});
}

std::vector<TileBytes> StaticData::link(const Addresses& addresses) && {
  for (const auto& [at, target, base] : std::exchange(pointers_, {})) {
    putWord(at, addresses[target].address - base);
  }
  for (const auto& [at, target, shift, highBits] : compactPointers_) {
    const Address address = addresses[target].address;
    if (address >> kCompactAddressBits != 0) {
      throw Error(fmt::format("a short span or scaled pointer cannot reach {:#x}", address));
    }
    putNumber(at, address >> shift | highBits);
  }
  for (const auto& [at, fallback] : choices_) {
    const auto isLow = [&](Place place) { return addresses[place].address < kInterleavedBase; };
    if (!addresses.areApart(fallback.first, fallback.second) ||
        std::ranges::any_of(fallback.interleaved, isLow)) {
      putWord(at, fallback.entry);
    }
  }
  for (const auto& [at, link] : linked_) {
    const std::vector<std::byte> bytes = link(addresses);
    fill({at, bytes.size()}, bytes);
  }
  std::vector<TileBytes> linked;
  linked.reserve(contents_.size());
  for (std::size_t buffer = 0; buffer < contents_.size(); ++buffer) {
    if (contents_[buffer].empty()) continue;
    linked.push_back({addresses[{static_cast<BufferId>(buffer), 0}], std::move(contents_[buffer])});
  }
  return linked;
}

}  // namespace tilesim

#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "compiler/memory_plan.hpp"

namespace tilesim {

/// A value for each word of a tile's memory. Only the pages that are asked for take room.
template <typename Value>
class Shadow {
 public:
  Value& operator[](Address word) {
    const std::size_t page = indexOf(word) / kPageWords;
    if (page >= pages_.size()) pages_.resize(page + 1);
    if (!pages_[page]) pages_[page] = std::make_unique<Page>();
    return (*pages_[page])[indexOf(word) % kPageWords];
  }

  Value peek(Address word) const {
    const std::size_t page = indexOf(word) / kPageWords;
    if (page >= pages_.size() || !pages_[page]) return Value();
    return (*pages_[page])[indexOf(word) % kPageWords];
  }

 private:
  static constexpr std::size_t kPageWords = 256;
  using Page = std::array<Value, kPageWords>;

  static std::size_t indexOf(Address word) { return (word - kMemoryBase) / kWordBytes; }

  std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace tilesim

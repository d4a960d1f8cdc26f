#pragma once

#include <array>
#include <span>

#include "tilesim/model/group_observer.hpp"

namespace tilesim {

/// The loads and stores of one bundle in several lanes, for whoever watches them.
struct AccessLog {
  std::array<GroupAccess, 3> accesses;
  unsigned size = 0;
  /// The words that a store replaced. Only vector kernels fill it.
  alignas(64) std::array<Row<std::uint32_t>, 2> overwritten;

  std::span<const GroupAccess> all() const { return {accesses.data(), size}; }

  /// Takes in a lane that executed the bundle on its own, without a fault.
  void add(unsigned lane, const Effects& effects) {
    size = 0;
    for (const MemoryAccess& access : effects.memory) {
      GroupAccess& entry = accesses[size++];
      entry.addresses[lane] = access.address;
      entry.bytes = access.bytes;
      entry.isStore = access.isStore;
    }
  }
};

}  // namespace tilesim

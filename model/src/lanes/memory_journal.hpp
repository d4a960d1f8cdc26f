#pragma once

#include <array>
#include <memory>
#include <vector>

#include "core/access_log.hpp"
#include "core/tile_group.hpp"

namespace tilesim {

/// Follows a group's loads and stores while its contexts run out of turn. It finds whether their
/// order could have mattered, and can undo the stores.
class MemoryJournal {
 public:
  explicit MemoryJournal(TileGroup& group) : group_(group) {}

  /// Takes in one bundle. Returns false if some tile now has a word that one context has written
  /// and another has used.
  bool add(const AccessLog& log, ContextId context, LaneMask lanes);

  void undoStores() const;

 private:
  static constexpr std::size_t kPageWords = 64;

  /// Sets of lanes.
  struct Uses {
    std::array<std::uint16_t, kMaxWorkers + 1> byContext;
    std::uint16_t byAny;
    std::uint16_t bySeveral;
    std::uint16_t written;
  };
  struct Page {
    std::array<Uses, kPageWords> uses{};
    std::array<Row<std::uint32_t>, kPageWords> originals;  // In the lanes that have been written.
  };

  bool addWord(Address address, ContextId context, LaneMask lanes,
               const Row<std::uint32_t>* overwritten);

  TileGroup& group_;
  std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace tilesim

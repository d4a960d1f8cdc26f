#include "lanes/memory_journal.hpp"

namespace tilesim {

bool MemoryJournal::add(const AccessLog& log, ContextId context, LaneMask lanes) {
  bool isOrderFree = true;
  for (const GroupAccess& access : log.all()) {
    for (LaneMask left = lanes; left != 0;) {
      const LaneMask alike = access.alike(left);
      const Address address = access.addresses[lowestLane(alike)];
      for (unsigned i = 0; 4 * i < access.bytes; ++i) {
        isOrderFree &= addWord(address + 4 * i, context, alike,
                               access.isStore ? &log.overwritten[i] : nullptr);
      }
      left &= ~alike;
    }
  }
  return isOrderFree;
}

bool MemoryJournal::addWord(Address address, ContextId context, LaneMask lanes,
                            const Row<std::uint32_t>* overwritten) {
  const std::size_t word = (address - kMemoryBase) / 4;
  if (word / kPageWords >= pages_.size()) pages_.resize(word / kPageWords + 1);
  std::unique_ptr<Page>& page = pages_[word / kPageWords];
  if (!page) page = std::make_unique_for_overwrite<Page>();

  Uses& uses = page->uses[word % kPageWords];
  const auto used = static_cast<std::uint16_t>(lanes);
  uses.bySeveral |=
      static_cast<std::uint16_t>(used & uses.byAny & ~uses.byContext[indexOf(context)]);
  uses.byContext[indexOf(context)] |= used;
  uses.byAny |= used;
  if (overwritten != nullptr) {
    Row<std::uint32_t>& original = page->originals[word % kPageWords];
    if (uses.written == 0) {
      original = *overwritten;
    } else {
      forEachLane(lanes & ~uses.written,
                  [&](unsigned lane) { original[lane] = (*overwritten)[lane]; });
    }
    uses.written |= used;
  }
  return (uses.bySeveral & uses.written) == 0;
}

void MemoryJournal::undoStores() const {
  for (std::size_t i = 0; i < pages_.size(); ++i) {
    for (std::size_t word = 0; pages_[i] && word < kPageWords; ++word) {
      std::uint32_t* row = group_.words + (i * kPageWords + word) * kLanes;
      forEachLane(pages_[i]->uses[word].written,
                  [&](unsigned lane) { row[lane] = pages_[i]->originals[word][lane]; });
    }
  }
}

}  // namespace tilesim

#pragma once

#include <optional>
#include <utility>

#include "tilesim/golden/chip.hpp"

namespace tilesim::golden {

/// Given a seed, applies it for its own lifetime and then restores the generators.
class Seeded {
 public:
  Seeded(Chip& chip, const std::optional<Seed>& seed, Purpose purpose) : chip_(chip) {
    if (!seed) return;
    saved_ = chip;
    chip.setSeed(*seed, purpose);
  }
  Seeded(const Seeded&) = delete;
  Seeded& operator=(const Seeded&) = delete;
  ~Seeded() {
    if (saved_) chip_ = std::move(*saved_);
  }

 private:
  Chip& chip_;
  std::optional<Chip> saved_;
};

}  // namespace tilesim::golden

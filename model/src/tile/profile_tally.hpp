#pragma once

#include <vector>

#include "tile/code.hpp"
#include "tilesim/model/statistics.hpp"

namespace tilesim {

/// A profile while it is being counted.
class ProfileTally {
 public:
  /// `index` is the bundle's in its `Code`.
  void charge(std::size_t index, std::uint64_t issues, std::uint64_t cycles) {
    if (index >= bundles_.size()) bundles_.resize(index + 1);
    bundles_[index].issues += issues;
    bundles_[index].cycles += cycles;
  }
  void add(const ProfileTally& other);

  Profile byLine(const Code& code) const;

  UnitActivity units;

 private:
  struct Charge {
    std::uint64_t issues = 0;
    std::uint64_t cycles = 0;
  };
  std::vector<Charge> bundles_;
};

}  // namespace tilesim

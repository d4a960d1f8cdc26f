#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tilesim/sim/engine.hpp"
#include "verify/mismatch.hpp"

namespace tilesim {

/// A whole stride: one grain for each worker.
inline constexpr std::uint32_t kGuardBytes = kMaxWorkers * kMaxAlignment;

/// Noise in and around each tile's part of an output, to catch a store too many or too few.
class Guards {
 public:
  /// The output must be a whole variable, with `kGuardBytes` unused on both sides.
  Guards(const Graph& graph, Engine& engine, const Tensor& output);

  /// After the run, describes the first byte beside the output that has changed.
  std::optional<Mismatch> findDamage() const;

 private:
  struct Part {
    TileId tile;
    Address begin;
    Address end;
  };

  Engine& engine_;
  std::vector<Part> parts_;
};

}  // namespace tilesim

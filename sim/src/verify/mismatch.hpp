#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/host_array.hpp"
#include "tilesim/sim/engine.hpp"

namespace tilesim {

/// Something that a run left wrong.
struct Mismatch {
  std::string text;
  /// Where the wrong bytes are, if in memory.
  std::optional<TileAddress> place;
  unsigned bytes = 1;
  std::size_t replica = 0;
};

struct Differences {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// Compares two equally long lists of items.
Differences findDifferences(std::span<const std::byte> a, std::span<const std::byte> b,
                            std::size_t itemBytes);

/// As in NumPy's `isclose`: a value may differ from the expected one by `absolute`, plus `relative`
/// times the expected one's magnitude. A NaN matches any NaN, and an infinity only itself.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

/// The elements that a result should have.
struct Expectation {
  std::string_view authority;  // Where they are from: "the golden model".
  std::span<const std::byte> bytes;
  /// Without a tolerance, it is the result's.
  Type type;
  std::optional<Tolerance> tolerance;
  /// The float64 values that the elements were narrowed from, if they were.
  std::span<const double> originals;
};

/// Compares `actual`, which holds each replica's `tensor` in turn, with as many expected elements.
std::optional<Mismatch> compareElements(const Engine& engine, const Tensor& tensor,
                                        const HostArray& actual, const Expectation& expected);

/// Says which store wrote the mismatch's bytes, or that none did. It calls `run`, which must repeat
/// the run on that replica's engine. The engine cannot be run afterwards.
std::string findLastStore(const Mismatch& mismatch, Engine& engine,
                          const std::function<void()>& run);

/// What a codelet finds where it has set nothing. With traps on, any bits would raise them by
/// chance, zeros show a division or a logarithm in a spare lane, and NaNs show any arithmetic.
enum class Filler : std::uint8_t { AnyBits, Zeros, SignallingNans };

/// Puts noise in the workers' registers and scratch. A new chip is all zeros, but a vertex may
/// count on nothing that it has not set.
void scrambleWorkers(Engine& engine, const Target& target, std::uint64_t seed, Filler kind);

/// A whole stride: one grain for each worker.
inline constexpr std::uint32_t kGuardBytes = kMaxWorkers * kMaxAlignment;

/// Noise in and around each tile's part of an output, to catch a store too many or too few.
class Guards {
 public:
  /// The output must be a whole variable, with `kGuardBytes` unused on both sides. Its own bytes
  /// are left alone unless the run should overwrite them.
  Guards(const Graph& graph, Engine& engine, std::size_t replica, const Tensor& output,
         bool isOverwritten, Filler kind);

  /// After the run, describes the first byte beside the output that has changed.
  std::optional<Mismatch> findDamage(std::string_view name = "the output") const;

 private:
  struct Part {
    TileId tile;
    Address begin;
    Address end;
  };

  std::byte noiseAt(Address address) const;

  Engine& engine_;
  Type type_;
  Filler kind_;
  std::size_t replica_;
  std::vector<Part> parts_;
};

}  // namespace tilesim

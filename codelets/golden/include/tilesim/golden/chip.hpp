#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "tilesim/golden/generator.hpp"

/// The golden model: what each library operation must compute, bit for bit and draw for draw.
///
/// It is written to be read rather than to be fast, and shares no code with the simulator. It
/// expects arguments that the library accepts, and refuses nothing itself.
namespace tilesim::golden {

/// How stochastic rounding first cuts a value down to the precision of its random bits.
enum class Cut : std::uint8_t { Truncate, HalfUp, NearestEven };

/// How the host works through an operation. This changes no result.
struct Host {
  unsigned threads = 0;  // Zero for one on each core.
  /// Once this is set, an operation that was given the chip ends by calling `onStop`, which must
  /// throw. The generators are then part of the way through it.
  const std::atomic<bool>* stop = nullptr;
  void (*onStop)() = nullptr;
};

struct Parameters {
  unsigned tiles = 1472;
  unsigned workers = 6;  // On each tile, 1 to 8.
  bool stochasticRounding = false;
  bool nanOnOverflow = false;

  // Other hardware than the Mk2's.
  Algorithm algorithm = Algorithm::Xoroshiro128aox;
  unsigned stepsInADraw = 2;
  unsigned maskBits = 16;
  unsigned roundingBits = 24;
  Cut cut = Cut::Truncate;

  Host host = {};
};

struct Seed {
  std::uint64_t value = 0;  // The low half is word 0 of the seed tensor.
  std::uint32_t modifier = 0;
  bool isMixed = false;       // Hashed into the states, and not placed there as by Poplar.
  std::uint32_t replica = 0;  // Only a mixed seed has one.
};

/// What a seed is set for. Under mixed seeding each purpose has streams of its own.
enum class Purpose : std::uint8_t { Rounding = 1, Samples, Masks };

/// All that outlives an operation: the generator of every worker, zero at first.
class Chip {
 public:
  explicit Chip(const Parameters& parameters);

  const Parameters& parameters() const { return parameters_; }
  Generator& generator(unsigned tile, unsigned worker);

  void setSeed(const Seed& seed);
  void setSeed(const Seed& seed, Purpose purpose);

  /// Shaped [tiles, workers, 4]; the four words are s0 low, s0 high, s1 low and s1 high.
  std::vector<std::uint32_t> getHwSeeds() const;
  void setHwSeeds(std::span<const std::uint32_t> words);

 private:
  Parameters parameters_;
  std::vector<Generator> generators_;
};

}  // namespace tilesim::golden

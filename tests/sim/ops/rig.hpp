#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/graph/support.hpp"
#include "tilesim/golden/elementwise.hpp"
#include "tilesim/sim/float_mode.hpp"

namespace tilesim::test {

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();
/// The metadata of a quarter with four exponent bits and no scale.
inline constexpr std::uint8_t kF143 = 0x80;

/// Elements' bit patterns.
using Bits = std::vector<std::uint64_t>;

Bits floatBits(const std::vector<float>& values);
Bits bitsOf(const golden::Array& array);
golden::Type inGolden(Type type);

/// Random elements, many of them at or beside a value where some operation changes its behaviour.
Bits edgyBits(Dice& dice, Type type, std::size_t count);
FloatMode anyRounding(Dice& dice);

inline constexpr FloatMode kAllTraps = {
    .trapInvalid = true, .trapDivideByZero = true, .trapOverflow = true};

/// One worker and the most memory, so that a share can be too long for one `rpt`.
inline constexpr Target kRoomyTile = {
    .tiles = 1, .workers = 1, .memoryBytes = kAddressLimit - kMemoryBase};

/// A simulated chip and a golden one, in the same mode and with the same generators.
class Rig {
 public:
  explicit Rig(const Target& target = chipOf(1), const FloatMode& mode = {});

  /// Returns the tensor, which gets these elements before the run.
  Tensor give(const Tensor& tensor, const Bits& bits);
  /// A new variable on tile 0.
  Tensor input(Type type, const Bits& bits);
  /// The same, followed in memory by signalling NaNs of both widths.
  Tensor inputBeforeNans(Type type, const Bits& bits);
  /// A variable with any shape, mapping, elements and metadata.
  ModelledView anyVariable(Dice& dice, Type type);
  /// A view of that shape, into a variable with any mapping and elements, at any alignment.
  Tensor anyTensor(Dice& dice, Type type, const Shape& shape);

  /// Makes the codelets start as if the allocator had failed to keep their buffers apart.
  void useFallbacks();

  /// Compiles, and writes the inputs. The next two do so if need be.
  Engine& engine();
  RunStatistics run();
  golden::Array read(const Tensor& tensor);

  golden::Layout layoutOf(const Tensor& tensor) const;
  /// Compares the tensor with what the golden model gave, and also the generators of both chips.
  testing::AssertionResult matches(const Tensor& tensor, const golden::Array& expected);

  /// The message of the `Error` that the action throws, unless it changed the graph or program.
  std::string refusal(const std::function<void()>& action) const;

  Graph graph;
  program::Sequence program;
  golden::Chip chip;

 private:
  std::vector<std::pair<Tensor, Bits>> given_;
  std::optional<Engine> engine_;
};

/// The slots of each innermost loop of a built-in codelet, on the default target.
std::vector<std::uint64_t> loopSlots(std::string_view codelet);

}  // namespace tilesim::test

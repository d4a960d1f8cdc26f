#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "ops/random/seeds.hpp"
#include "ops/real_types.hpp"

namespace tilesim {

struct FieldSetting {
  std::string field;
  Values value;
};

/// A codelet that writes `out`, with all that it needs besides.
struct RandomKernel {
  std::string codelet;
  std::vector<FieldSetting> settings;
  /// Shaped like the output. A vertex gets the same elements of each.
  std::vector<Connection> inputs;
  /// Further settings, for a vertex with that many elements.
  std::function<std::vector<FieldSetting>(std::size_t)> settingsFor;
};

/// "Uniform<half>"
std::string codeletName(std::string_view family, Type type);

/// For floats or halves. Nothing is checked.
RandomKernel uniformKernel(Type type, const Bounds& bounds);

/// Steps that fill `output`: a vertex on each tile of `order` takes its elements in that order.
program::Program generate(Graph& graph, const SeedArguments& seeding, const RandomKernel& kernel,
                          const TileMapping& order, const Tensor& output, const std::string& name);

/// The same into a new variable like the reference, which it returns.
Tensor generate(Graph& graph, const SeedArguments& seeding, const RandomKernel& kernel,
                const Tensor& reference, Type type, program::Sequence& program,
                const std::string& name);

/// A constant of rank 0, on tile 0.
Tensor addScalar(Graph& graph, Type type, double value, std::string name);

/// The threshold that keeps every lane. The random-mask instructions compare it with 16 bits.
inline constexpr std::uint32_t kKeepAll = 1U << 16;

inline std::uint32_t thresholdOf(double probability) {
  return static_cast<std::uint32_t>(probability * kKeepAll);
}

}  // namespace tilesim

#pragma once

#include <cstddef>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "tilesim/sim/engine.hpp"
#include "tilesim/sim/mapping.hpp"

namespace tilesim {

void PrintTo(const Interval& interval, std::ostream* out);

namespace test {

inline Target chipOf(unsigned tiles, unsigned workers = 6) {
  return {.tiles = tiles, .workers = workers};
}

Tensor addOnTile(Graph& graph, Type type, const Shape& shape, unsigned tile,
                 std::string name = "variable");

/// The message of the `Error` that the action throws.
std::string errorOf(const std::function<void()>& action);

/// The message of the `Error` that compiling throws.
std::string errorOf(const Graph& graph, const program::Program& main);

/// "name kind" for each step of a run, but for the syncs.
std::vector<std::string> stepsOf(const RunStatistics& statistics);

/// A view, beside a naive model of it: a number for each element, in row-major order.
struct ModelledView {
  Tensor tensor;
  Shape shape;
  std::vector<std::size_t> ids;

  /// The flat indices [first, first + count).
  ModelledView part(std::size_t first, std::size_t count) const;
};

enum class Aliases : bool { Never, Allowed };

/// Makes random test cases.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  std::size_t below(std::size_t limit) { return engine_() % limit; }
  unsigned tileOf(const Graph& graph) {
    return static_cast<unsigned>(below(graph.getTarget().tiles));
  }
  template <typename T>
  T oneOf(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  Target target();
  Type type();
  std::vector<std::uint8_t> bytes(std::size_t count);

  /// A new variable with some mapping. Its elements are numbered from `firstId`.
  ModelledView variable(Graph& graph, Type type, std::size_t firstId = 0);
  /// The result of a few view operations. It may be empty.
  ModelledView view(ModelledView of, Aliases aliases);

 private:
  void map(Graph& graph, const Tensor& tensor);
  ModelledView applyOne(const ModelledView& of, Aliases aliases);

  std::mt19937 engine_;
};

}  // namespace test
}  // namespace tilesim

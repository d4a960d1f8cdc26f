#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <variant>
#include <vector>

#include "tilesim/sim/graph.hpp"

/// What an `Engine` runs. Programs are plain values, and are checked when they are compiled.
namespace tilesim::program {

struct Program;

/// Runs a compute set, as a step of the same name. If data must move, NAME/fetch (an exchange) and
/// NAME/gather (on the tiles) come before it, and NAME/store and NAME/scatter after.
struct Execute {
  ComputeSet computeSet;
};

/// Copies by flat index, between tensors of one type and size that have no element in common.
/// A quarter tensor's metadata is copied too.
struct Copy {
  Tensor source;
  Tensor destination;
  std::string name = "copy";
};

class Sequence {
 public:
  Sequence();
  Sequence(std::initializer_list<Program> steps);

  void add(Program step);
  const std::vector<Program>& steps() const { return steps_; }

 private:
  std::vector<Program> steps_;
};

struct Repeat {
  Repeat(std::uint64_t times, Program step);

  std::uint64_t count;
  Sequence body;
};

struct Program : std::variant<Sequence, Execute, Copy, Repeat> {
  using variant::variant;
};

}  // namespace tilesim::program

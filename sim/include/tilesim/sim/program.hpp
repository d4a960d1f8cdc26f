#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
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

/// The predicate is one bool, which is sent to every tile in a step of that name.
struct If {
  Tensor predicate;
  Sequence ifTrue;
  Sequence ifFalse;
  std::string name = "if";
};

/// The predicate is as for `If`, and is tested before each pass.
struct RepeatWhileTrue {
  Tensor predicate;
  Sequence body;
  std::string name = "while";
};

/// The body is compiled once, however many copies of the `Call` there are.
struct Call {
  explicit Call(Program step);

  std::shared_ptr<const Sequence> body;
};

/// Puts "NAME/" before the names of the steps in its body.
struct Block {
  std::string name;
  Sequence body;
};

/// Waits for every replica, and then moves data over the links. The tensors have one type and
/// shape, and their first dimension is the size of a group of replicas, whose members are `stride`
/// apart. Row j of member i's source goes to row i of member j's destination.
struct CrossReplicaCopy {
  Tensor source;
  Tensor destination;
  unsigned stride = 1;
  std::string name = "link";
};

struct Program : std::variant<Sequence, Execute, Copy, Repeat, If, RepeatWhileTrue, Call, Block,
                              CrossReplicaCopy> {
  using variant::variant;
};

}  // namespace tilesim::program

#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/compilation.hpp"
#include "tilesim/model/schedule.hpp"

namespace tilesim {

/// Turns programs into orders of planned steps. A compute set or the body of a call is planned
/// once, however often it runs.
class Sequencer {
 public:
  using Order = std::vector<ScheduleItem>;

  explicit Sequencer(Compilation& compilation) : compilation_(compilation) {}

  void append(const program::Program& step, Order& order);

  std::vector<PlannedStep>& steps() { return steps_; }
  std::vector<Order>& routines() { return routines_; }

 private:
  void appendKind(const program::Sequence& sequence, Order& order);
  void appendKind(const program::Execute& execute, Order& order);
  void appendKind(const program::Copy& copy, Order& order);
  void appendKind(const program::Repeat& repeat, Order& order);
  void appendKind(const program::If& branch, Order& order);
  void appendKind(const program::RepeatWhileTrue& repeat, Order& order);
  void appendKind(const program::Call& call, Order& order);
  void appendKind(const program::Block& block, Order& order);
  void appendKind(const program::CrossReplicaCopy& copy, Order& order);

  Order orderOf(const program::Sequence& sequence);
  SuperstepId addTest(const Tensor& predicate, const std::string& name);
  SuperstepId keep(PlannedStep step);
  void add(PlannedStep step, Order& order);

  Compilation& compilation_;
  std::vector<PlannedStep> steps_;
  std::vector<Order> routines_;
  std::map<std::size_t, Order> computeSets_;
  std::map<const program::Sequence*, RoutineId> calls_;
  std::string prefix_;  // Of the steps' names.
  unsigned depth_ = 0;
};

}  // namespace tilesim

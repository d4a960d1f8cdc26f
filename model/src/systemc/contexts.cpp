#include "tilesim/model/contexts.hpp"

#include "core/control.hpp"
#include "tilesim/model/group_observer.hpp"

namespace tilesim {
namespace {

ContextActivity activityOf(const Control& control, ContextId context) {
  using enum ContextActivity;
  if (context == ContextId::Supervisor) return control.supervisorIsSuspended() ? Waiting : Running;
  if (!control.isActive(indexOf(context))) return Idle;
  if (control.cursor(context).wait != 0) return Waiting;
  return control.isRepeating(context) ? Repeating : Running;
}

}  // namespace

void Context::showPlace(const Control& control, bool tileIsRunning) {
  activity =
      static_cast<std::uint32_t>(tileIsRunning ? activityOf(control, id_) : ContextActivity::Idle);
  pc = control.pc(id_);
}

void Context::showRegisters(TileView tile) {
  const StridedWords own{&tile.reg(id_, 0), kLanes};
  ProbeArray<std::uint32_t, reg::kCount> values;
  for (unsigned r = 0; r < reg::kCount; ++r) values[r] = own[r];
  registers = values;
}

void Worker::end_of_elaboration() {
  prng_ = prng[0];
  rmask_ = rmask[0];
  rounding_ = rounding[0];
}

void sc_trace(sc_core::sc_trace_file* file, const Context& context, const std::string& name) {
  sc_trace(file, context.activity, name + ".activity");
  sc_trace(file, context.pc, name + ".pc");
  const std::string scope = name + '.';
  for (const auto& [r, signal] : registerSignals(kindOf(context.id()))) {
    sc_core::sc_trace(file, context.registers.read()[r], scope + signal);
  }
}

}  // namespace tilesim

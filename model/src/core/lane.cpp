#include "core/lane.hpp"

#include <utility>

#include "core/datapaths.hpp"
#include "core/services.hpp"

namespace tilesim {
namespace {

Fault checkFetch(const Lane& lane, const Control& control, ContextId issuer,
                 const Decoded& decoded) {
  if (lane.origin + control.cycle() >= lane.deadline) return {FaultCause::CycleLimit};
  if (decoded.bundle == nullptr && !lane.group->memoryMap.isExecutable(control.pc(issuer))) {
    return {FaultCause::BadTarget, control.pc(issuer)};
  }
  return {control.issueFault(issuer, decoded)};
}

/// A worker's units are counted on the way to its datapath.
[[gnu::noinline]] Effects executeCounted(const Bundle& bundle, const ExecutionContext& context,
                                         const UnitDesigns& designs, UnitActivity& units) {
  CountingDatapath counting(context.datapath, designs, units);
  const Effects effects =
      execute(bundle, {context.registers, context.memory, context.memoryMap, context.fetchFirst,
                       context.fetchLast, counting, context.tile, context.tileRegisters,
                       context.generation});
  units.bitsUsed += freshBits(effects.directBits, designs.generator);
  return effects;
}

Effects executeOn(const Lane& lane, const Control& control, ContextId context, const Bundle& bundle,
                  Datapath& datapath) {
  Services services(lane, control, context);
  const bool repeating = control.isRepeating(context);
  const ExecutionContext execution{.registers = lane.group->context(context).registers(lane.index),
                                   .memory = lane.group->memory(lane.index),
                                   .memoryMap = lane.group->memoryMap,
                                   .fetchFirst = repeating ? control.cursor(context).repeatFirst
                                                           : bundle.address + kInstructionBytes,
                                   .fetchLast = repeating
                                                    ? control.cursor(context).repeatEnd
                                                    : bundle.address + fetchReach(kindOf(context)),
                                   .datapath = datapath,
                                   .tile = services,
                                   .tileRegisters = lane.group->shared.registers(lane.index),
                                   .generation = control.code().target().generation};
  UnitActivity* units = control.tally().units();
  const Effects effects =
      units == nullptr ? execute(bundle, execution)
                       : executeCounted(bundle, execution, control.code().target().units, *units);
  if (effects.draw && bundle.aux->opcode->has(trait::kRounds)) {
    control.tally().noteStochasticRounding();
  }
  return effects;
}

Effects halted(Fault fault) {
  Effects effects;
  effects.flow = {Flow::Kind::Halt};
  effects.fault = fault;
  return effects;
}

FaultReport reportOf(const Lane& lane, const Control& control, ContextId issuer, Fault fault) {
  FaultReport report{fault, lane.tile(), issuer, lane.origin + control.cycle(), control.pc(issuer)};
  if (const Bundle* bundle = control.code().at(report.pc).bundle) {
    const bool inAux = fault.cause == FaultCause::FloatingPoint;
    report.source =
        control.code().program().describe((inAux ? *bundle->aux : bundle->first()).location);
    report.instruction = disassemble(*bundle);
  }
  return report;
}

void recordWorkers(const Lane& lane, const Control& control, ContextId issuer, Flow flow,
                   std::vector<WorkerEvent>& events) {
  const unsigned workers = control.code().target().workers;
  const Cycles now = lane.origin + control.cycle();
  if (flow.kind == Flow::Kind::Exit) {
    const auto& [entry, firstSlot, slots, generatorWaits] = control.assignment(issuer);
    Accounts accounts;
    accounts[Cause::DualIssue] = slots.dualIssues;
    accounts[Cause::MultiSlotWait] = slots.multiSlotWaits;
    accounts[Cause::BranchPenalty] = slots.branchPenalties;
    accounts[Cause::GeneratorWait] = generatorWaits;
    accounts[Cause::Issue] = (control.cycle() - firstSlot) / workers + 1 - accounts.total();
    events.push_back(
        {lane.tile(), issuer, entry, lane.origin + firstSlot, now + workers, accounts});
  }
  for (unsigned worker = 0; flow.kind == Flow::Kind::Halt && worker < workers; ++worker) {
    const Assignment& vertex = control.assignment(workerId(worker));
    if (!control.isActive(worker) || vertex.firstSlot > control.cycle()) continue;
    events.push_back(
        {lane.tile(), workerId(worker), vertex.entry, lane.origin + vertex.firstSlot, now});
  }
}

/// A sync may have waited, and so belongs to the span that follows it.
void recordSupervisor(const Lane& lane, const Control& control, Flow flow,
                      std::vector<WorkerEvent>& events) {
  SupervisorSpan span = control.supervisorSpan();
  const auto close = [&] {
    if (span.cycles == 0) return;
    Accounts accounts;
    accounts[Cause::Supervisor] = std::exchange(span.cycles, 0);
    events.push_back({lane.tile(), ContextId::Supervisor, span.entry, lane.origin + span.begin,
                      lane.origin + span.end, accounts});
  };
  const bool waitedToEnd = flow.kind == Flow::Kind::SyncChip && span.end != control.cycle();
  if (flow.kind == Flow::Kind::SyncLocal || flow.kind == Flow::Kind::Halt || waitedToEnd) close();
  if (!control.suspendsSupervisor(flow)) return;
  span = span.with(control.pc(ContextId::Supervisor), control.cycle());
  close();
}

}  // namespace

void Lane::start(Address argument) const {
  group->context(ContextId::Supervisor).registers(index)[reg::m(0)] = argument;
  group->shared.registers(index)[indexOf(TileRegister::ExitFailed)] = 0;
}

Effects Lane::issue(const Control& control, ContextId issuer, Datapath& datapath) const {
  const Decoded& decoded = control.code().at(control.pc(issuer));
  const Fault fault = checkFetch(*this, control, issuer, decoded);
  Effects effects =
      fault ? halted(fault) : executeOn(*this, control, issuer, *decoded.bundle, datapath);

  if (!effects.fault && control.endsPass(issuer, decoded)) {
    std::uint32_t& passes = group->context(issuer).registers(index)[reg::kRepeatCount];
    if (--passes != 0) effects.flow = {Flow::Kind::Jump, control.cursor(issuer).repeatFirst};
  }
  return effects;
}

Effects Lane::issue(const Control& control, ContextId issuer) const {
  DirectDatapath datapath(group->context(issuer), index, control.code().target().units);
  return issue(control, issuer, datapath);
}

void Lane::executeAux(const Code& code, Tally& tally, ContextId worker,
                      const Bundle& bundle) const {
  DirectDatapath datapath(group->context(worker), index, code.target().units);
  executeOn(*this, Control(code, bundle.address, tally), worker, bundle, datapath);
}

[[gnu::noinline]] void Lane::record(const Control& control, ContextId issuer, Flow flow,
                                    Fault fault, ComputeRecord& record) const {
  const Cycles now = origin + control.cycle();
  if (flow.kind == Flow::Kind::SyncChip) record.arrivals.push_back({tile(), now + 1});
  if (flow.kind == Flow::Kind::Halt) {
    record.arrivals.push_back({tile(), now});
    record.faults.push_back(reportOf(*this, control, issuer, fault));
  }
  if (!recordsWorkers) return;
  recordWorkers(*this, control, issuer, flow, record.workers);
  recordSupervisor(*this, control, flow, record.workers);
}

}  // namespace tilesim

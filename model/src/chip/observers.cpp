#include "chip/observers.hpp"

#include <algorithm>

namespace tilesim {

void Observers::start(const Target& target, const Program& program) {
  anyone_.assign(target.tiles, {});
  for (auto& [observer, interests] : members_) {
    interests.resize(target.tiles);
    for (unsigned tile = 0; tile < target.tiles; ++tile) {
      interests[tile] = observer->interestIn(TileId{tile});
      anyone_[tile].workers |= interests[tile].workers;
      anyone_[tile].issues |= interests[tile].issues;
      anyone_[tile].messages |= interests[tile].messages;
      anyone_[tile].signals |= interests[tile].signals;
    }
    observer->onStart(target, program);
  }
}

void Observers::beginPhase(const PhaseEvent& event) const {
  for (const Member& member : members_) member.observer->onPhaseStart(event);
}

void Observers::signals(const SignalEvent& event) const {
  for (const auto& [observer, interests] : members_) {
    if (interests[indexOf(event.tile)].signals) observer->onSignals(event);
  }
}

void Observers::messages(const ExchangePlan& plan, Cycles begin) const {
  for (const Member& member : members_) {
    if (std::ranges::none_of(member.interests, &Interest::messages)) continue;
    const auto isWanted = [&](TileAddress end) {
      return member.interests[indexOf(end.tile)].messages;
    };
    for (const auto& [message, sent, arrived, length] : plan.transfers) {
      if (isWanted(message->source) || std::ranges::any_of(message->destinations, isWanted)) {
        member.observer->onMessage({*message, begin + sent, begin + arrived, length});
      }
    }
  }
}

void Observers::issue(const IssueEvent& event) const {
  for (const auto& [observer, interests] : members_) {
    if (interests[indexOf(event.tile)].issues) observer->onIssue(event);
  }
}

void Observers::endPhase(const PhaseEvent& event, const ComputeRecord& record) const {
  for (const auto& [observer, interests] : members_) {
    for (const WorkerEvent& worker : record.workers) {
      if (!interests[indexOf(worker.tile)].workers) continue;
      worker.worker == ContextId::Supervisor ? observer->onSupervisor(worker)
                                             : observer->onWorker(worker);
    }
    observer->onPhase(event);
    for (const FaultReport& fault : record.faults) observer->onFault(fault);
  }
}

void Observers::progress(double fraction) const {
  for (const Member& member : members_) member.observer->onProgress(fraction);
}

}  // namespace tilesim

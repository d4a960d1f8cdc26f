#include "chip/audience.hpp"

namespace tilesim {

void Audience::start(const Target& target, const Program& program) {
  anyone_.assign(target.tiles, {});
  for (auto& [observer, interests] : members_) {
    interests.resize(target.tiles);
    for (unsigned tile = 0; tile < target.tiles; ++tile) {
      interests[tile] = observer->interestIn(TileId{tile});
      anyone_[tile].workers |= interests[tile].workers;
      anyone_[tile].issues |= interests[tile].issues;
    }
    observer->onStart(target, program);
  }
}

void Audience::issue(const IssueEvent& event) const {
  for (const auto& [observer, interests] : members_) {
    if (interests[indexOf(event.tile)].issues) observer->onIssue(event);
  }
}

void Audience::endPhase(const PhaseEvent& event, const ComputeRecord& record) const {
  for (const auto& [observer, interests] : members_) {
    for (const WorkerEvent& worker : record.workers) {
      if (interests[indexOf(worker.tile)].workers) observer->onWorker(worker);
    }
    observer->onPhase(event);
    for (const FaultReport& fault : record.faults) observer->onFault(fault);
  }
}

void Audience::progress(double fraction) const {
  for (const Member& member : members_) member.observer->onProgress(fraction);
}

}  // namespace tilesim

#include "core/core.hpp"

#include "core/access_log.hpp"
#include "core/datapaths.hpp"

namespace tilesim {

// This runs for every bundle outside lock step, where calls were a tenth of the work.
[[gnu::flatten]] Effects Core::issue(ContextId issuer, Datapath& datapath) {
  const Decoded& decoded = control_.code().at(control_.pc(issuer));
  Effects effects = lane_.issue(control_, issuer, datapath);
  if ((listener_ != nullptr || lane_.observer != nullptr) && decoded.bundle != nullptr) {
    tellObservers(issuer, *decoded.bundle, effects);
  }
  if (!staysInContext(effects.flow)) {
    lane_.record(control_, issuer, effects.flow, effects.fault, *record_);
  }
  if (!effects.fault) {
    const bool isSlowDraw =
        decoded.drawTakesTime &&
        lanesThatDraw(lane_.group->context(issuer), decoded, laneBit(lane_.index)) != 0;
    isSlowDraw ? control_.retireDraw(decoded, effects.flow)
               : control_.retire(issuer, decoded, effects.flow);
  }
  running_ = !endsPhase(effects.flow);
  return effects;
}

Effects Core::issue(ContextId issuer) {
  DirectDatapath datapath(lane_.group->context(issuer), lane_.index,
                          control_.code().target().units);
  return issue(issuer, datapath);
}

[[gnu::noinline]] void Core::tellObservers(ContextId issuer, const Bundle& bundle,
                                           const Effects& effects) const {
  if (listener_ != nullptr) {
    (*listener_)({lane_.tile(), issuer, lane_.origin + control_.cycle(), bundle, effects});
  }
  if (lane_.observer == nullptr || effects.fault) return;
  AccessLog log{};
  log.add(lane_.index, effects);
  Row<Cycles> origins{};
  origins[lane_.index] = lane_.origin;
  const LaneMask own = laneBit(lane_.index);
  lane_.observer->onIssue({lane_.group->firstTile, own, issuer, bundle, effects.flow, log.all(),
                           effects.draw == Draw{} ? own : 0, origins, control_.cycle()});
}

}  // namespace tilesim

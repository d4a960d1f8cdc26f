#include "tile/core.hpp"

namespace tilesim {

void Core::finish(ContextId issuer, const Effects& effects) {
  const Decoded& decoded = control_.code().at(control_.pc(issuer));
  if (listener_ != nullptr && decoded.bundle != nullptr) {
    (*listener_)({lane_.tile(), issuer, lane_.origin + control_.cycle(), *decoded.bundle, effects});
  }
  if (effects.flow.kind != Flow::Kind::Next) {
    lane_.record(control_, issuer, effects.flow, effects.fault, *record_);
  }
  if (!effects.fault) control_.retire(issuer, decoded, effects.flow);
  if (endsPhase(effects.flow)) {
    running_ = false;
    record_->count(control_.takeCounts());
  }
}

}  // namespace tilesim

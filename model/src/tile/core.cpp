#include "tile/core.hpp"

#include "tile/datapaths.hpp"

namespace tilesim {
namespace {

/// The random bits that an instruction takes as they are, and not through another unit.
unsigned bitsTakenDirectly(const Instruction& instruction) {
  constexpr unsigned kGaussianBits = 12 * 5;
  const std::string_view mnemonic = instruction.opcode->mnemonic;
  if (mnemonic.starts_with("urand")) return 32 * instruction.operands[0].registers;
  return mnemonic.ends_with("grand") ? 2 * kGaussianBits : 0;
}

}  // namespace

// This runs for every bundle outside lock step, where calls were a tenth of the work.
[[gnu::flatten]] void Core::issue(ContextId issuer, Datapath& datapath) {
  if (lane_.isProfiled) return issueProfiled(issuer, datapath);
  finish(issuer, lane_.issue(control_, issuer, datapath));
}

[[gnu::flatten]] void Core::issue(ContextId issuer) {
  DirectDatapath datapath(lane_.group->context(issuer), lane_.index,
                          control_.code().target().units);
  issue(issuer, datapath);
}

/// A stall is charged to the instruction that the supervisor is waiting to issue.
void Core::idleProfiled() {
  const std::uint64_t before = control_.counts().supervisorStalls;
  control_.idle();
  record_->profile.charge(control_.code().indexOf(pc(ContextId::Supervisor)), 0,
                          control_.counts().supervisorStalls - before);
}

[[gnu::noinline]] void Core::issueProfiled(ContextId issuer, Datapath& datapath) {
  const Code& code = control_.code();
  const std::size_t index = code.indexOf(pc(issuer));
  CountingDatapath counting(datapath, code.target().units, record_->profile.units);
  const Effects effects = lane_.issue(control_, issuer, counting);
  if (effects.draw) counting.use(bitsTakenDirectly(*code.all()[index].bundle->aux));
  finish(issuer, effects);
  const bool waits = issuer != ContextId::Supervisor;
  record_->profile.charge(index, 1, 1 + (waits ? control_.cursor(issuer).wait : 0));
}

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

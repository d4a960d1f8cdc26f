#include "run/debug/history.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "support/timing.hpp"

namespace tilesim::debug {
namespace {

/// A stack of 64 KiB has no room for more frames.
constexpr std::size_t kDeepestCalls = 8192;

/// A branch that keeps its return address, or that finds it ready in $lr.
bool isCall(const Step& step, TileView tile) {
  const std::optional<Instruction>& branch = step.bundle->main;
  if (!branch || !branch->opcode->has(trait::kNotInRepeat)) return false;
  return (branch->writes() & ~branch->reads()) != 0 ||
         tile.reg(*step.issuer, reg::kLink) == step.bundle->end();
}

}  // namespace

std::optional<ContextId> Replay::awaitIssue(Cycles end) {
  for (Core& core = stepper_.core(); core.isRunning(); core.idle()) {
    const Cycles now = stepper_.cycle();
    if (now >= nextCheck_) {
      throwIfSet(settings_.simulation.stop);
      const Cycles nextChange = makeChanges(now);
      if (now % kSnapshotInterval == 0) takeSnapshot();
      nextCheck_ = std::min(nextChange, now - now % kSnapshotInterval + kSnapshotInterval);
    }
    if (now >= end) return std::nullopt;
    if (const std::optional<ContextId> issuer = core.issuer()) return issuer;
  }
  makeChanges(end);
  return std::nullopt;
}

Step Replay::issue() {
  const Step step = stepper_.step();
  if (step.effects.flow.kind != Flow::Kind::Next) followCalls(step);
  return step;
}

void Replay::followCalls(const Step& step) {
  CallStack& calls = progress_.calls[indexOf(*step.issuer)];
  const Flow flow = step.effects.flow;
  if (flow.kind == Flow::Kind::Exit) calls.clear();
  if (flow.kind != Flow::Kind::Jump) return;
  if (!calls.empty() && calls.back() == flow.target) {
    calls.pop_back();
  } else if (calls.size() < kDeepestCalls && flow.target != step.bundle->end() &&
             isCall(step, stepper_.view())) {
    calls.push_back(step.bundle->end());
  }
}

Cycles Replay::makeChanges(Cycles cycle) {
  for (; progress_.nextChange < changes_.size(); ++progress_.nextChange) {
    const Change& change = changes_[progress_.nextChange];
    if (change.moment.stage > *stage_) break;
    if (change.moment.stage < *stage_ || change.tile != stepper_.tile()) continue;
    if (change.moment.cycle > cycle) return change.moment.cycle;
    change.makeIn(stepper_.view(), &stepper_.core().control());
    progress_.lastChange = change.moment.cycle;
  }
  return Stepper::kNoLimit;
}

/// When there are too many, it drops the one that leaves the smallest gap for its distance from
/// now. So they lie close together nearby, and a short way back is always quick.
void Replay::takeSnapshot() {
  const Cycles now = stepper_.cycle();
  const auto cycleOf = [](const Snapshot& snapshot) { return snapshot.stepper.cycle(); };
  const auto next = std::ranges::lower_bound(snapshots_, now, {}, cycleOf);
  if (next != snapshots_.end() && cycleOf(*next) == now) return;
  const Stepper::Snapshot* earlier = next == snapshots_.begin() ? nullptr : &next[-1].stepper;
  snapshots_.insert(next, {stepper_.snapshot(earlier), progress_});
  if (snapshots_.size() <= kMostSnapshots) return;

  const auto worth = [&](std::size_t i) {
    const Cycles cycle = cycleOf(snapshots_[i]);
    const Cycles distance = std::max(cycle, now) - std::min(cycle, now);
    return static_cast<double>(cycleOf(snapshots_[i + 1]) - cycleOf(snapshots_[i - 1])) /
           static_cast<double>(distance + 1);
  };
  std::size_t least = 1;
  for (std::size_t i = 2; i + 1 < snapshots_.size(); ++i) {
    if (worth(i) < worth(least)) least = i;
  }
  snapshots_.erase(snapshots_.begin() + static_cast<std::ptrdiff_t>(least));
}

bool Replay::rewindTo(Cycles cycle) {
  const Cycles reached =
      std::max(stepper_.cycle() + (stepper_.fault() ? 1 : 0), progress_.lastChange);
  const auto later = std::ranges::upper_bound(
      snapshots_, cycle, {}, [](const Snapshot& snapshot) { return snapshot.stepper.cycle(); });
  if (later == snapshots_.begin()) return reached <= cycle;
  const Snapshot& nearest = later[-1];
  if (reached > cycle || reached < nearest.stepper.cycle()) {
    stepper_.restore(nearest.stepper);
    progress_ = nearest.progress;
    nextCheck_ = 0;
  }
  return true;
}

void Replay::copyFrom(const ChipRun& chip, TileId tile, std::shared_ptr<const Code> code) {
  if (stage_ != chip.stage().index || tile != stepper_.tile()) snapshots_.clear();
  const TileImage image(chip.tile(tile), settings_.target.memoryMap());
  stepper_.become(tile, image, std::move(code), chip.stage().origin);
  launch(chip.stage());
}

bool Replay::catchUpWith(const ChipRun& chip) {
  const auto& [stage, origin, superstep] = chip.stage();
  if (!stage_ || *stage_ + 1 != stage || stepper_.isRunning() || superstep == nullptr ||
      superstep->linkCycles) {
    return false;
  }
  makeChanges(origin);
  std::vector<std::byte> bytes;
  for (const Message& message : superstep->messages) {
    for (const auto [tile, address] : message.destinations) {
      if (tile != stepper_.tile()) continue;
      bytes.resize(std::size_t{4} * message.words);
      chip.tile(tile).read(address, bytes);
      stepper_.view().write(address, bytes);
    }
  }
  snapshots_.clear();
  stepper_.waitUntil(origin);
  launch(chip.stage());
  return true;
}

void Replay::launch(const ChipRun::Stage& stage) {
  stage_ = stage.index;
  progress_ = {};
  nextCheck_ = 0;
  if (stage.superstep == nullptr) return;
  const std::vector<TileAddress>& launches = stage.superstep->launches;
  const auto own = std::ranges::lower_bound(launches, stepper_.tile(), {}, &TileAddress::tile);
  if (own == launches.end() || own->tile != stepper_.tile()) return;
  stepper_.start(stage.superstep->entry, own->address, settings_.simulation.maxCycles);
}

History::History(const Job& job, unsigned replica)
    : job_(job),
      chip_(job, replica, changes_),
      code_(std::make_shared<Code>(std::make_shared<Program>(chip_.plan().chips()[replica].code()),
                                   job.settings.target)) {}

Replay& History::at(Moment moment, TileId tile) {
  chip_.goTo(moment.stage);
  auto found = std::ranges::find_if(
      replays_, [&](const Replay& each) { return each.stage_ && each.stepper_.tile() == tile; });
  const bool isKept = found != replays_.end();
  if (!isKept && replays_.size() < kMostReplays) replays_.emplace_back(job_, changes_);
  replays_.splice(replays_.begin(), replays_, isKept ? found : std::prev(replays_.end()));

  Replay& replay = replays_.front();
  const bool isInStage = isKept && (replay.stage_ == moment.stage || replay.catchUpWith(chip_));
  if (!isInStage || !replay.rewindTo(moment.cycle)) replay.copyFrom(chip_, tile, code_);
  while (replay.awaitIssue(moment.cycle)) replay.issue();
  return replay;
}

std::size_t History::change(Moment moment, TileId tile, ContextId context,
                            const std::function<void(Stepper&)>& action) {
  const auto isLater = [&](const Change& other) {
    return other.moment.stage > moment.stage || (other.tile == tile && other.moment > moment);
  };
  if (changes_.size() - std::ranges::count_if(changes_, isLater) >= kMostChanges) {
    throw Error(fmt::format("the run has reached the limit of {} changes", kMostChanges));
  }
  Replay& replay = at(moment, tile);
  Stepper& stepper = replay.stepper_;
  const Address pc = stepper.pc(context);
  try {
    action(stepper);
  } catch (const Error&) {
    replay.stage_.reset();  // It may have been half done.
    throw;
  }
  Change made{moment, tile,
              TileImage(stepper.view(), job_.settings.target.memoryMap(),
                        changes_.empty() ? nullptr : &changes_.back().image)};
  if (stepper.pc(context) != pc) made.jump = {context, stepper.pc(context)};

  // Every replay counts its way through the changes, and only this one is sure to be still true.
  const std::size_t dropped = std::erase_if(changes_, isLater);
  changes_.push_back(std::move(made));
  replays_.erase(std::next(replays_.begin()), replays_.end());
  std::erase_if(replay.snapshots_, [&](const Replay::Snapshot& snapshot) {
    return dropped > 0 || snapshot.stepper.cycle() >= moment.cycle;
  });
  replay.progress_.nextChange = changes_.size();
  replay.progress_.lastChange = moment.cycle;
  return dropped;
}

void History::dropChanges() {
  if (changes_.empty()) return;
  chip_.goTo(0);
  replays_.clear();
  changes_.clear();
}

}  // namespace tilesim::debug

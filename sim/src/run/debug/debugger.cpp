#include "run/debug/debugger.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

namespace tilesim::debug {
namespace {

constexpr std::size_t kMostBreakpoints = 1000;
constexpr std::size_t kMostWatchedBytes = std::size_t{16} << 20;

/// A search takes all its tiles through one window of time before it starts on the next. Where each
/// window costs a fresh start, they grow, so that the whole stays in proportion to the distance.
constexpr Cycles kWindow = Replay::kSnapshotInterval;
constexpr unsigned kGrowth = 8;

/// Each new start of the chip assembles the job again, and must get the same code.
Job& withIncludesKept(Job& job) {
  auto* work = std::get_if<CodeletWork>(&job.work);
  if (work == nullptr) return job;
  const auto keep = [](Source& source) {
    if (!source.include) return;
    using Key = std::pair<std::string, std::string>;
    source.include = [find = source.include,
                      kept = std::make_shared<std::map<Key, std::optional<Source>>>()](
                         std::string_view name, std::string_view includer) {
      const Key key(name, includer);
      return kept->contains(key) ? kept->at(key)
                                 : kept->emplace(key, find(name, includer)).first->second;
    };
  };
  keep(work->codelet.source);
  std::ranges::for_each(work->codelet.linked, keep);
  return job;
}

unsigned checkedReplica(const Job& job, const Debugger::Options& options) {
  if (options.replica >= job.settings.replicas) {
    throw Error(fmt::format("there is no replica {}: the job has {}", options.replica,
                            job.settings.replicas));
  }
  if (options.checks && options.replica != 0) throw Error("the checker watches only replica 0");
  return options.replica;
}

}  // namespace

Debugger::Debugger(Job& job, const Options& options)
    : job_(withIncludesKept(job)),
      options_(options),
      history_(job, checkedReplica(job, options)),
      symbols_(job, history_.chip().plan(), history_.code(), options.findSource) {
  start_ = findStart();
  start();
}

Position Debugger::findStart() {
  ChipRun& chip = history_.chip();
  for (std::size_t stage = 1; chip.goTo(stage) && !chip.ending(); ++stage) {
    const std::vector<TileAddress>& launches = chip.stage().superstep->launches;
    if (launches.empty()) continue;
    const TileId tile = launches.front().tile;
    Replay& replay = history_.at({stage, chip.stage().origin}, tile);
    for (; const auto issuer = replay.awaitIssue(Stepper::kNoLimit); replay.issue()) {
      const Bundle* bundle = symbols_.bundleAt(replay.stepper().pc(*issuer));
      if (bundle == nullptr || !symbols_.canStartWork(*bundle)) continue;
      startContext_ = *issuer;
      return {{stage, replay.stepper().cycle()}, tile, Position::Part::Break};
    }
  }
  return {};
}

const Superstep* Debugger::superstep() {
  history_.chip().goTo(moment_.stage);
  return history_.chip().stage().superstep;
}

bool Debugger::hasEnded() { return superstep() == nullptr && moment_.stage != 0; }

void Debugger::chooseBusyContext() {
  const Superstep* step = superstep();
  if (step == nullptr) return;
  const std::vector<TileAddress>& launches = step->launches;
  for (auto next = launches.begin(); next != launches.end() && !replay(tile_).stepper().isRunning();
       ++next) {
    if (replay(next->tile).stepper().isRunning()) tile_ = next->tile;
  }
  const Stepper& tile = replay(tile_).stepper();
  if (!tile.isRunning() || tile.isActive(context_)) return;
  context_ = ContextId::Supervisor;
  for (unsigned worker = tile.target().workers; worker-- > 0;) {
    if (tile.isActive(workerId(worker))) context_ = workerId(worker);
  }
}

Frame Debugger::frame() {
  return {tile_, context_, moment_.cycle,
          [this](TileId tile) -> Stepper& { return replay(tile).stepper(); }};
}

void Debugger::standAt(Position position) {
  position_ = position;
  moment_ = position.moment;
  trap_.reset();
}

void Debugger::start() {
  if (!changes().empty()) {
    history_.dropChanges();
    noteChange();
  }
  standAt(start_);
  tile_ = start_.tile;
  context_ = startContext_;
}

Stop Debugger::run() {
  start();
  standAt({});
  return goForward({});
}

Stop Debugger::move(Motion motion) {
  if (motion == Motion::ReverseContinue) return goBack({});
  if (motion == Motion::ReverseStep) return goBack(Goal{context_});
  if (hasEnded())
    throw Error("the job has ended; go back with reverse-continue, or start again with run");
  if (motion == Motion::Continue) {
    skipTrap();
    return goForward({});
  }

  Replay& own = replay(tile_);
  const std::size_t calls = own.calls(context_).size();
  Goal goal{context_, own.stepper().isActive(context_)};
  if (motion == Motion::Next) goal.calls = calls + 1;
  if (motion == Motion::Finish) {
    if (!goal.passesOne || (calls == 0 && context_ == ContextId::Supervisor)) {
      throw Error("this context is in no call or vertex that it could finish");
    }
    goal.calls = calls;
  }
  if (skipTrap()) goal.passesOne = false;
  return goForward(goal);
}

bool Debugger::skipTrap() {
  if (!trap_) return false;
  const FaultReport trap = *trap_;
  const Address next = symbols_.bundleAt(trap.pc)->end();
  if (symbols_.bundleAt(next) == nullptr) throw Error("no instruction follows the trap");
  history_.change(moment_, trap.tile, trap.context,
                  [&](Stepper& tile) { tile.setPc(trap.context, next); });
  noteChange();
  standAt({moment_, trap.tile});
  return trap.tile == tile_ && trap.context == context_;
}

void Debugger::noteChange() {
  ++revision_;
  findings_.clear();
  check_ = Check::Due;
}

Stop Debugger::goForward(std::optional<Goal> goal) {
  ChipRun& chip = history_.chip();
  const auto noteFault = [&] {
    if (const auto& fault = chip.ending()->fault) faultyTiles_.push_back(fault->tile);
  };
  // Some findings show only long after their cause, so the checker has to run ahead.
  if (options_.checks && check_ == Check::Due) {
    check_ = Check::Begun;
    chip.check(findings_);
    check_ = Check::Done;
    noteFault();
  }

  Position from = position_;
  if (goal && (from.moment != moment_ || from.tile != tile_ || !goal->passesOne))
    from = {moment_, tile_};
  Search search(history_, breakpoints_, findings_, Search::Direction::Forward, from, goal);
  for (standAt(from);; standAt({{chip.stage().index, chip.stage().origin}})) {
    if (hasEnded()) break;
    scanOnward(search);
    if (!search.found() && !search.crossExchange(moment_.stage, context_)) {
      noteFault();
      const FaultReport& fault = *chip.ending()->fault;
      const Position position{{moment_.stage, fault.cycle}, fault.tile, Position::Part::Fault};
      return arrive({.position = position, .context = fault.context, .fault = fault}, false);
    }
    if (search.found()) return arrive(*search.found(), false);
  }
  // As for `exec`, these count even if nobody asked for the checker.
  if (chip.ending()->endedBadly && check_ == Check::Due) {
    std::vector<Finding> all;
    chip.check(all);
    std::ranges::copy_if(all, std::back_inserter(findings_), isBadEnding, &Finding::kind);
    check_ = Check::Done;
  }
  const std::optional<Mismatch>& mismatch = chip.ending()->mismatch;
  if (mismatch && mismatch->place && mismatch->replica == options_.replica)
    tile_ = mismatch->place->tile;
  return {.ending = chip.ending()};
}

/// The chosen tile is always stepped, so that an interrupt finds it somewhere.
void Debugger::scanOnward(Search& search) {
  std::vector<TileId> others = faultyTiles_;
  others.push_back(tile_);
  std::vector<TileId> tiles = search.tilesToScan(moment_.stage, others);
  for (Cycles window = kWindow; !tiles.empty();
       window *= tiles.size() > History::kMostReplays ? kGrowth : 1) {
    const Cycles end = moment_.cycle + window;
    Cycles reached = moment_.cycle;
    std::erase_if(tiles, [&](TileId tile) {
      const std::optional<Cycles> last = search.scan(tile, moment_, end);
      reached = std::max(reached, last.value_or(end));
      return last.has_value();
    });
    if (search.found()) return;
    standAt({{moment_.stage, reached}});
  }
}

Stop Debugger::goBack(std::optional<Goal> goal) {
  Position from = goal ? Position{moment_, tile_} : position_;
  if (from.part != Position::Part::End) from.part = std::min(from.part, Position::Part::Break);
  Search search(history_, breakpoints_, {}, Search::Direction::Back, from, goal);
  if (goal || !breakpoints_.empty()) scanBack(search);
  if (search.found()) return arrive(*search.found(), true);
  if (!goal && start_ < position_) standAt(start_);
  return {.isBack = true, .idleStore = search.idleStore()};
}

void Debugger::scanBack(Search& search) {
  ChipRun& chip = history_.chip();
  const auto mayDeliver = [&] {
    const Superstep* step = chip.stage().superstep;
    return search.watchesMemory() && step != nullptr &&
           (!step->messages.empty() || step->linkCycles);
  };

  // Within this stage there are snapshots to start from.
  const std::vector<TileId> tiles = search.tilesToScan(moment_.stage, {});
  const Cycles origin = chip.stage().origin;
  for (Cycles end = moment_.cycle + 1, window = kWindow; end > origin && !search.found();
       window *= kGrowth) {
    const Cycles begin = end - std::min(window, end - origin);
    for (const TileId tile : tiles) search.scan(tile, {moment_.stage, begin}, end);
    end = begin;
  }

  // To reach earlier ones, the chip starts again.
  bool endsInDelivery = mayDeliver();
  for (std::size_t end = moment_.stage, window = 1; end > 0 && !search.found(); window *= kGrowth) {
    const std::size_t begin = end - std::min(window, end);
    chip.goTo(begin);
    const bool crossesLast = std::exchange(endsInDelivery, mayDeliver());
    for (std::size_t stage = begin; stage < end; ++stage) {
      for (const TileId tile : search.tilesToScan(stage, {})) {
        search.scan(tile, {stage, chip.stage().origin}, Stepper::kNoLimit);
      }
      if (stage + 1 < end || crossesLast) search.crossExchange(stage, context_);
    }
    end = begin;
  }
}

Stop Debugger::arrive(Event event, bool isBack) {
  Stop stop{.isBack = isBack};
  Position position = event.position;
  if (position.part == Position::Part::Write)
    position.part = isBack ? Position::Part::Break : Position::Part::End;
  standAt(position);
  if (position.part == Position::Part::End) ++moment_.cycle;
  if (event.delivery && !isBack) standAt({{moment_.stage + 1, moment_.cycle}});
  tile_ = position.tile;
  context_ = event.context;
  if (event.isAtOwnTrap()) trap_ = event.fault;
  for (const Hit& hit : event.hits) ++hit.breakpoint->hits;

  // The chip has more to say of a fault in one of the routines that compiled code calls.
  ChipRun& chip = history_.chip();
  if (event.fault && isInRuntime(*event.fault) && !chip.goTo(moment_.stage + 1) &&
      chip.ending()->fault == event.fault) {
    stop.ending = chip.ending();
  }
  stop.event = std::move(event);
  return stop;
}

const Breakpoint& Debugger::add(Breakpoint breakpoint) {
  if (breakpoints_.size() == kMostBreakpoints) {
    throw Error(fmt::format("there is a limit of {} breakpoints", kMostBreakpoints));
  }
  if (breakpoint.watched) {
    const Value& watched = *breakpoint.watched;
    if (watched.isResult()) {
      throw Error("only registers and memory can be watched; try 'watch PLACE if CONDITION'");
    }
    std::size_t total = watched.bytes();
    for (const Breakpoint& other : breakpoints_)
      total += other.watched ? other.watched->bytes() : 0;
    if (watched.count == 0 || total > kMostWatchedBytes) {
      throw Error(
          fmt::format("watchpoints can cover from 1 byte to {} MiB", kMostWatchedBytes >> 20));
    }
    if (watched.isInMemory()) {
      breakpoint.stretches = watched.locate(breakpoint.tile.value_or(tile_));
      std::erase_if(breakpoint.stretches, [&](const Stretch& stretch) {
        return stretch.start.tile != breakpoint.tile.value_or(stretch.start.tile);
      });
      if (breakpoint.stretches.empty()) throw Error("none of that is on that tile");
      if (const auto* start = std::get_if<TileAddress>(&watched.storage)) {
        watched.read(frame());  // It throws unless all of that is mapped.
        breakpoint.tile = start->tile;
      }
    } else if (breakpoint.trigger != Breakpoint::Trigger::Change) {
      throw Error("only memory is loaded and stored; use watch for a register");
    } else {
      breakpoint.tile = breakpoint.tile.value_or(tile_);
      breakpoint.owner = std::exchange(breakpoint.context, std::nullopt).value_or(context_);
    }
  }
  breakpoint.number = ++lastNumber_;
  return breakpoints_.emplace_back(std::move(breakpoint));
}

void Debugger::remove(unsigned number) {
  std::erase_if(breakpoints_, [&](const Breakpoint& each) { return each.number == number; });
}

std::size_t Debugger::set(const Value& target, const Value& source) {
  if (target.isResult()) throw Error("only registers and memory can be set");
  if (hasEnded()) throw Error("the job has ended, so that would change nothing; go back first");
  if (target.count == 0 || target.bytes() > job_.settings.target.memoryBytes) {
    throw Error("that is not within one tile; set a part at a time");
  }
  const Frame here = frame();
  if (source.count != 1 && source.bytes() != target.bytes()) {
    throw Error(fmt::format("{} bytes cannot be set to {}", target.bytes(), source.bytes()));
  }
  std::vector<std::byte> bytes = source.read(here);
  if (source.count == 1) {
    const std::uint64_t lane = encode(target.type, source.quantity(here));
    bytes.resize(target.bytes());
    for (std::size_t at = 0; at < bytes.size(); at += target.type.bytes) {
      std::memcpy(&bytes[at], &lane, target.type.bytes);
    }
  }
  const TileId tile = target.isInMemory() ? addressOf(target, here).tile : tile_;
  const std::size_t dropped = history_.change(
      moment_, tile, context_, [&](Stepper& stepper) { target.write(stepper, context_, bytes); });
  noteChange();
  if (trap_ && replay(trap_->tile).stepper().pc(trap_->context) != trap_->pc) trap_.reset();
  return dropped;
}

}  // namespace tilesim::debug

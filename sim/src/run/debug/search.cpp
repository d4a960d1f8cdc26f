#include "run/debug/search.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "support/shape.hpp"

namespace tilesim::debug {
namespace {

using Part = Position::Part;

constexpr Position kEndOfTime = {{SIZE_MAX, Stepper::kNoLimit}};

/// A condition sees only its own tile, since the others are not at that cycle.
Frame frameOf(Stepper& tile, ContextId context, Cycles cycle) {
  return {
      tile.tile(), context, cycle, [&tile](TileId wanted) -> Stepper& {
        if (wanted == tile.tile()) return tile;
        throw Error(fmt::format("it needs tile {}, and can read only its own", indexOf(wanted)));
      }};
}

bool meets(const Expression& condition, const Frame& frame, Hit& hit) {
  try {
    return !condition || isTrue(condition(frame), frame);
  } catch (const Error& error) {
    hit.conditionError = error.what();
    return true;
  }
}

std::vector<std::byte> bytesAt(TileView tile, Address address, std::size_t size) {
  std::vector<std::byte> bytes(size);
  tile.read(address, bytes);
  return bytes;
}

std::string describeDelivery(const Superstep& step, TileAddress place) {
  for (const auto& [source, words, destinations] : step.messages) {
    for (const auto [tile, start] : destinations) {
      if (tile != place.tile || place.address - start >= 4 * words) continue;
      return fmt::format("the exchange '{}', from {:#x} on tile {}", step.exchangeName,
                         source.address + place.address - start, indexOf(source.tile));
    }
  }
  return fmt::format("the link between replicas, in '{}'", step.exchangeName);
}

}  // namespace

/// Looks at each issue of one tile.
class Search::TileScan {
 public:
  TileScan(Search& search, Replay& replay, std::size_t stage)
      : search_(search), replay_(replay), tile_(replay.stepper()), stage_(stage) {
    for (const Finding& finding : search.findings_) {
      if (finding.tile == tile_.tile() && finding.cycle >= tile_.cycle())
        findings_.push_back(&finding);
    }
    takeSamples();
  }

  /// Returns whether it stopped at an event.
  bool runTo(Cycles end) {
    while (const std::optional<ContextId> issuer = replay_.awaitIssue(end)) {
      if (replay_.changesPassed() != changesPassed_) takeSamples();
      context_ = *issuer;
      cycle_ = tile_.cycle();
      pc_ = tile_.pc(context_);
      const std::optional<Goal>& goal = search_.goal_;
      const bool isHeeded =
          !goal || (goal->context == context_ && search_.firstTile_ == tile_.tile());
      const bool mayBreak = goal || search_.hasBreakpoint_[tile_.code().indexOf(pc_)] != 0;
      if (isHeeded && mayBreak && breaks()) return true;
      if (!findings_.empty() && findings_.front()->cycle <= cycle_ && hasFindings(isHeeded))
        return true;

      const Step step = replay_.issue();
      if (step.effects.fault) {
        Event event = here(Part::Fault);
        event.fault = tile_.fault();
        return search_.isForward_ && search_.offer(std::move(event));
      }
      const bool exits =
          goal && isHeeded && search_.isForward_ && step.effects.flow.kind == Flow::Kind::Exit;
      if ((exits || !samples_.empty()) && writes(step, isHeeded, exits)) return true;
    }
    return false;
  }

 private:
  Event here(Part part) const { return {{{stage_, cycle_}, tile_.tile(), part}, context_, pc_}; }
  bool appliesHere(const Breakpoint& breakpoint) const {
    return breakpoint.tile.value_or(tile_.tile()) == tile_.tile() &&
           breakpoint.context.value_or(context_) == context_;
  }

  void takeSamples() {
    changesPassed_ = replay_.changesPassed();
    samples_.clear();
    for (Breakpoint& each : search_.breakpoints_) {
      if (each.watched && !each.watched->isInMemory() && each.tile == tile_.tile()) {
        samples_.push_back({&each, {}, each.watched->read(frameOf(tile_, each.owner, 0))});
      }
      for (const Stretch& stretch : each.stretches) {
        if (stretch.start.tile != tile_.tile()) continue;
        samples_.push_back(
            {&each, stretch, bytesAt(tile_.view(), stretch.start.address, stretch.bytes)});
      }
    }
  }

  bool breaks() {
    std::optional<Goal>& goal = search_.goal_;
    if (goal && std::exchange(goal->passesOne, false)) return false;
    Event event = here(Part::Break);
    for (Breakpoint& breakpoint : search_.breakpoints_) {
      const auto place = breakpoint.places.find(pc_);
      if (place == breakpoint.places.end() || !appliesHere(breakpoint)) continue;
      Hit hit{&breakpoint};
      if (meets(place->second, frameOf(tile_, context_, cycle_), hit)) event.hits.push_back(hit);
    }
    const bool arrives = goal && replay_.calls(context_).size() < goal->calls;
    return (arrives || !event.hits.empty()) && search_.offer(std::move(event));
  }

  bool hasFindings(bool isHeeded) {
    Event event = here(Part::Finding);
    const auto later = std::ranges::upper_bound(findings_, cycle_, {}, &Finding::cycle);
    event.findings.assign(findings_.begin(), later);
    findings_.erase(findings_.begin(), later);
    return isHeeded && search_.offer(std::move(event));
  }

  bool writes(const Step& step, bool isHeeded, bool exits) {
    std::vector<Hit> hits;
    for (Sample& sample : samples_) {
      const Breakpoint& watchpoint = *sample.watchpoint;
      if (watchpoint.watched->isInMemory()) {
        for (const MemoryAccess& access : step.effects.memory) examine(sample, access, hits);
      } else if (mayWriteRegistersOf(watchpoint, step)) {
        const std::vector<std::byte> now =
            watchpoint.watched->read(frameOf(tile_, watchpoint.owner, 0));
        if (std::optional<Hit> hit = compare(sample, 0, now)) hits.push_back(std::move(*hit));
      }
    }
    if (!isHeeded || (hits.empty() && !exits)) return false;
    Event event = here(Part::Write);
    event.isExit = exits;
    for (Hit& hit : hits) {
      const Breakpoint& watchpoint = *hit.breakpoint;
      const ContextId context = watchpoint.watched->isInMemory() ? context_ : watchpoint.owner;
      if (appliesHere(watchpoint) &&
          meets(watchpoint.condition, frameOf(tile_, context, cycle_), hit)) {
        event.hits.push_back(std::move(hit));
      }
    }
    return (exits || !event.hits.empty()) && search_.offer(std::move(event));
  }

  /// One worker changes what another sees only through the registers that the tile shares.
  bool mayWriteRegistersOf(const Breakpoint& watchpoint, const Step& step) const {
    return context_ == watchpoint.owner || context_ == ContextId::Supervisor ||
           !step.effects.tileRegisters.empty() ||
           std::get<Value::Registers>(watchpoint.watched->storage)[0].kind ==
               NamedRegister::Kind::Csr;
  }

  void examine(Sample& sample, const MemoryAccess& access, std::vector<Hit>& hits) {
    using enum Breakpoint::Trigger;
    const Address start = sample.stretch.start.address;
    const Address accessEnd = access.address + access.bytes;
    if (accessEnd <= start || access.address >= start + sample.bytes.size()) return;
    const Breakpoint::Trigger trigger = sample.watchpoint->trigger;
    if (!access.isStore && trigger == Change) return;

    const std::size_t lane = sample.watchpoint->watched->type.bytes;
    const std::size_t first = (std::max(access.address, start) - start) / lane * lane;
    const std::size_t end = std::min(sample.bytes.size(), ceilDiv(accessEnd - start, lane) * lane);
    const std::vector<std::byte> held(sample.bytes.data() + first, sample.bytes.data() + end);
    Hit hit{sample.watchpoint, (sample.stretch.offset + first) / lane, held, held, !access.isStore};
    const auto changed =
        access.isStore
            ? compare(sample, first,
                      bytesAt(tile_.view(), static_cast<Address>(start + first), end - first))
            : std::nullopt;
    if (trigger == Change && !changed) return noteIdleStore(std::move(hit));
    if (trigger != Load || hit.isLoad) hits.push_back(changed.value_or(std::move(hit)));
  }

  void noteIdleStore(Hit hit) {
    Event event = here(Part::Write);
    std::optional<Event>& last = search_.idleStore_;
    if (search_.isForward_ || !appliesHere(*hit.breakpoint) || hit.breakpoint->condition ||
        event.position >= search_.before_ || (last && event.position < last->position)) {
      return;
    }
    event.hits.push_back(std::move(hit));
    last = std::move(event);
  }

  Search& search_;
  Replay& replay_;
  Stepper& tile_;
  std::size_t stage_;
  std::vector<const Finding*> findings_;  // Those still to come.
  std::vector<Sample> samples_;
  std::size_t changesPassed_ = 0;

  // Of the issue that is being looked at.
  ContextId context_{};
  Cycles cycle_ = 0;
  Address pc_ = 0;
};

Search::Search(History& history, std::span<Breakpoint> breakpoints,
               std::span<const Finding> findings, Direction direction, Position from,
               std::optional<Goal> goal)
    : history_(history),
      breakpoints_(breakpoints),
      findings_(findings),
      isForward_(direction == Direction::Forward),
      after_(isForward_ ? from : Position()),
      before_(isForward_ ? kEndOfTime : from),
      firstTile_(from.tile),
      goal_(goal),
      hasBreakpoint_(history.code().all().size()) {
  for (const Breakpoint& breakpoint : breakpoints) {
    for (const auto& [address, condition] : breakpoint.places) {
      hasBreakpoint_[history.code().indexOf(address)] = 1;
    }
  }
}

/// Tiles often do the same in the same cycle. Then the next event is on the very next tile, and
/// finding it first leaves nothing to scan on the others.
std::vector<TileId> Search::tilesToScan(std::size_t stage, std::span<const TileId> others) {
  history_.chip().goTo(stage);
  const Superstep* step = history_.chip().stage().superstep;
  if (step == nullptr) return {};

  std::vector<bool> isWanted(history_.code().target().tiles);
  for (const TileId tile : others) isWanted[indexOf(tile)] = true;
  if (goal_) isWanted[indexOf(firstTile_)] = true;
  for (const Breakpoint& each : goal_ ? std::span<Breakpoint>() : breakpoints_) {
    for (const Stretch& stretch : each.stretches) isWanted[indexOf(stretch.start.tile)] = true;
    if (each.tile) isWanted[indexOf(*each.tile)] = true;
    if (!each.tile && !each.watched) isWanted.assign(isWanted.size(), true);
  }
  for (const Finding& finding : goal_ ? std::span<const Finding>() : findings_) {
    if (finding.cycle >= after_.moment.cycle) isWanted[indexOf(finding.tile)] = true;
  }

  std::vector<TileId> tiles;
  for (const TileAddress& launch : step->launches) {
    if (isWanted[indexOf(launch.tile)]) tiles.push_back(launch.tile);
  }
  std::ranges::rotate(tiles, std::ranges::lower_bound(tiles, firstTile_));
  if (!isForward_) std::ranges::reverse(tiles);
  return tiles;
}

std::optional<Cycles> Search::scan(TileId tile, Moment begin, Cycles end) {
  if (begin.stage == after_.moment.stage) {
    begin.cycle = std::max(begin.cycle, after_.moment.cycle + (tile < after_.tile ? 1 : 0));
  }
  if (begin.stage == before_.moment.stage) {
    end = std::min(end, before_.moment.cycle + (tile <= before_.tile ? 1 : 0));
  }
  if (begin.cycle >= end) return std::nullopt;
  Replay& replay = history_.at(begin, tile);
  TileScan(*this, replay, begin.stage).runTo(end);
  if (replay.stepper().isRunning()) return std::nullopt;
  return replay.stepper().cycle();
}

bool Search::watchesMemory() const {
  return !goal_ && std::ranges::any_of(breakpoints_, [](const Breakpoint& each) {
    return !each.stretches.empty();
  });
}

bool Search::crossExchange(std::size_t stage, ContextId context) {
  ChipRun& chip = history_.chip();
  const auto read = [&](const Stretch& stretch) {
    return bytesAt(chip.tile(stretch.start.tile), stretch.start.address, stretch.bytes);
  };
  std::vector<Sample> samples;
  const auto takeSamples = [&] {
    for (Breakpoint& each : breakpoints_) {
      if (each.context || each.trigger == Breakpoint::Trigger::Load) continue;
      for (const Stretch& stretch : each.stretches)
        samples.push_back({&each, stretch, read(stretch)});
    }
  };
  chip.goTo(stage);
  if (!chip.goTo(stage + 1, watchesMemory() ? std::function(takeSamples) : nullptr)) return false;
  const auto [next, origin, step] = chip.stage();
  if (step == nullptr) return true;

  // It counts as a write in the last cycle before the tiles can see it.
  Event event{{{stage, origin - 1}, {}, Part::Write}, context};
  for (Sample& sample : samples) {
    std::optional<Hit> hit = compare(sample, 0, read(sample.stretch));
    if (!hit || std::ranges::count(event.hits, sample.watchpoint, &Hit::breakpoint) > 0) continue;
    const auto& [start, offset, bytes] = sample.stretch;
    Stepper& tile = history_.at({next, origin}, start.tile).stepper();
    if (!meets(sample.watchpoint->condition, frameOf(tile, context, origin), *hit)) continue;
    if (event.hits.empty()) {
      const std::size_t within = hit->firstLane * sample.watchpoint->watched->type.bytes - offset;
      event.position.tile = start.tile;
      event.delivery =
          describeDelivery(*step, {start.tile, static_cast<Address>(start.address + within)});
    }
    event.hits.push_back(std::move(*hit));
  }
  if (!event.hits.empty()) offer(std::move(event));
  return true;
}

std::optional<Hit> Search::compare(Sample& sample, std::size_t first,
                                   std::span<const std::byte> now) {
  const std::span<std::byte> known = std::span(sample.bytes).subspan(first, now.size());
  const std::size_t lane = sample.watchpoint->watched->type.bytes;
  std::size_t begin = std::ranges::mismatch(known, now).in1 - known.begin();
  if (begin == known.size()) return std::nullopt;
  std::size_t end = known.size();
  while (known[end - 1] == now[end - 1]) --end;
  begin = begin / lane * lane;
  end = std::min(known.size(), (end + lane - 1) / lane * lane);
  Hit hit{sample.watchpoint,
          (sample.stretch.offset + first + begin) / lane,
          {known.data() + begin, known.data() + end},
          {now.data() + begin, now.data() + end}};
  std::ranges::copy(now, known.begin());
  return hit;
}

bool Search::offer(Event event) {
  // There is no way past a fault, so even the one that the search starts from counts.
  if ((event.position <= after_ && !event.fault) || event.position >= before_) return false;
  (isForward_ ? before_ : after_) = event.position;
  found_ = std::move(event);
  return isForward_;
}

}  // namespace tilesim::debug

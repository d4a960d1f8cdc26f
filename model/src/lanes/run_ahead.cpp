#include "lanes/run_ahead.hpp"

#include <algorithm>
#include <utility>

#include "lanes/memory_journal.hpp"

namespace tilesim {
namespace {

/// Workers take turns of this many bundles, so that one that spins on a word meets its writer.
constexpr unsigned kBundlesInTurn = 4096;

/// A supervisor that takes longer to reach its sync has work of its own.
constexpr std::size_t kLongestSupervisorPath = 64;

/// Lanes in which a worker is at the same place.
struct Path {
  LaneMask lanes;
  Cursor cursor;     // Its wait is always zero.
  SlotCounts slots;  // Taken by all the lanes, and not yet added to their own counts.
};

struct WorkerRun {
  std::vector<Path> paths;  // By falling PC.
  Row<SlotCounts> slots{};
  Row<Address> exits{};

  void settle(Path& path) {
    forEachLane(path.lanes, [&](unsigned lane) { slots[lane] += path.slots; });
    path.slots = {};
  }

  void add(Path path) {
    path.cursor.wait = 0;
    auto place = paths.end();
    while (place != paths.begin() && place[-1].cursor.pc < path.cursor.pc) --place;
    if (place == paths.begin() || place[-1].cursor != path.cursor) {
      paths.insert(place, path);
      return;
    }
    settle(path);
    settle(place[-1]);
    place[-1].lanes |= path.lanes;
  }
};

class RunAhead {
 public:
  RunAhead(Executor& executor, std::span<const Cohort> cohorts)
      : executor_(executor),
        job_(executor.job()),
        code_(*executor.code().code),
        cohorts_(cohorts),
        journal_(job_.group()) {
    executor.logTo(&log_);
  }

  std::optional<std::vector<Cohort>> run(const Checkpoint& checkpoint) {
    std::vector<std::vector<Flow>> supervisorFlows(cohorts_.size());
    for (std::size_t i = 0; i < cohorts_.size(); ++i) {
      if (!runSupervisor(cohorts_[i], supervisorFlows[i])) return std::nullopt;
    }
    if (!runWorkers(checkpoint)) return std::nullopt;

    std::vector<Cohort> synced;
    for (std::size_t i = 0; i < cohorts_.size(); ++i) {
      for (LaneMask left = cohorts_[i].lanes; left != 0; left &= left - 1) {
        Cohort& tile = synced.emplace_back(laneBit(lowestLane(left)), cohorts_[i].control);
        if (!replay(tile, supervisorFlows[i])) return std::nullopt;
      }
    }
    return synced;
  }

  void undoStores() const { journal_.undoStores(); }

 private:
  /// In the selected lanes. Nothing, if any lane needs its exact turn.
  std::optional<Outcome> execute(const Decoded& decoded, ContextId context) {
    const Outcome outcome = executor_.execute(executor_.code()[decoded], context);
    const bool isOrderFree =
        log_.size == 0 || journal_.add(log_, context, executor_.lanes() & ~outcome.declined);
    return isOrderFree && outcome.declined == 0 ? std::optional(outcome) : std::nullopt;
  }

  bool runSupervisor(const Cohort& cohort, std::vector<Flow>& flows) {
    executor_.select(cohort.lanes);
    const Decoded* decoded = &code_.at(cohort.control.pc(ContextId::Supervisor));
    while (!decoded->waitsForWorkers) {
      if (flows.size() == kLongestSupervisorPath || decoded->onSupervisor != FaultCause::None ||
          (decoded->usage.traits & trait::kSetsTileState) != 0) {
        return false;
      }
      const std::optional<Outcome> outcome = execute(*decoded, ContextId::Supervisor);
      if (!outcome) return false;
      const Ways ways = executor_.waysOf(*outcome, ContextId::Supervisor, std::nullopt);
      if (ways.size() != 1) return false;
      const Flow flow = flows.emplace_back(ways[0].flow);
      decoded = &code_.at(flow.kind == Flow::Kind::Jump ? flow.target : decoded->next);
    }
    return true;
  }

  bool runWorkers(const Checkpoint& checkpoint) {
    const unsigned workers = code_.target().workers;
    LaneMask lanes = 0;
    Cycles slotsAllowed = 1U << 31;  // More would not fit a cursor.
    for (const Cohort& cohort : cohorts_) {
      lanes |= cohort.lanes;
      for (unsigned worker = 0; worker < workers; ++worker) {
        if (!cohort.control.isActive(worker)) continue;
        const Cursor& cursor = cohort.control.cursor(workerId(worker));
        runs_[worker].add({cohort.lanes, cursor, {.total = cursor.wait}});
      }
      slotsAllowed = std::min(slotsAllowed, cyclesLeft(cohort) / workers);
    }

    for (bool anyLeft = true; std::exchange(anyLeft, false);) {
      for (unsigned worker = 0; worker < workers; ++worker) {
        WorkerRun& run = runs_[worker];
        if (!takeTurn(run, workerId(worker))) return false;
        for (Path& path : run.paths) run.settle(path);
        if (std::ranges::max(run.slots, {}, &SlotCounts::total).total > slotsAllowed) return false;
        anyLeft |= !run.paths.empty();
      }
      if (anyLeft && (checkpoint(job_) & lanes) != lanes) return false;
    }
    return true;
  }

  bool takeTurn(WorkerRun& run, ContextId worker) {
    const KernelFloatMode mode;
    Tally& tally = job_.record.tally;
    for (unsigned bundles = 0; bundles < kBundlesInTurn && !run.paths.empty();) {
      Path path = run.paths.back();
      run.paths.pop_back();
      const Address nextPath = run.paths.empty() ? ~0U : run.paths.back().cursor.pc;
      executor_.select(path.lanes);

      // The path goes on until it splits, ends, or is no longer the only lowest.
      for (;;) {
        ++bundles;
        const Decoded& decoded = code_.at(path.cursor.pc);
        if (path.cursor.issueFault(decoded) != FaultCause::None || decoded.drawTakesTime)
          return false;
        const std::optional<Outcome> outcome = execute(decoded, worker);
        if (!outcome) return false;
        const Ways ways = executor_.waysOf(
            *outcome, worker,
            path.cursor.endsPass(decoded) ? std::optional(path.cursor.repeatFirst) : std::nullopt);

        if (ways[0].flow.kind == Flow::Kind::Exit) {
          forEachLane(path.lanes, [&](unsigned lane) { run.exits[lane] = path.cursor.pc; });
          run.settle(path);
          break;
        }
        const auto goOn = [&](const Ways::Way& way) {
          Path next{way.lanes, path.cursor, path.slots};
          next.cursor.advance(code_, decoded, way.flow);
          const std::uint32_t wait = std::exchange(next.cursor.wait, 0);
          next.slots.add(decoded, wait);
          tally.countIssues(decoded, std::popcount(way.lanes), wait);
          return next;
        };
        const Path next = goOn(ways[0]);
        if (ways.size() == 1 && next.cursor.pc < nextPath && bundles < kBundlesInTurn) {
          path = next;
          continue;
        }
        run.add(next);
        for (unsigned i = 1; i < ways.size(); ++i) run.add(goOn(ways[i]));
        break;
      }
    }
    return true;
  }

  /// Takes one tile's control through the exits and the supervisor's path.
  bool replay(Cohort& tile, std::span<const Flow> supervisorFlows) {
    const unsigned lane = lowestLane(tile.lanes);
    Control& control = tile.control;
    for (unsigned worker = 0; worker < code_.target().workers; ++worker) {
      if (!control.isActive(worker)) continue;
      control.skipTo(workerId(worker), runs_[worker].exits[lane], runs_[worker].slots[lane]);
    }
    auto supervisorFlow = supervisorFlows.begin();
    while (control.anyActive() || supervisorFlow != supervisorFlows.end()) {
      const ContextId issuer = control.nextIssuer();
      if (cyclesLeft(tile) == 0) return false;
      const Flow flow =
          issuer == ContextId::Supervisor ? *supervisorFlow++ : Flow{Flow::Kind::Exit};
      job_.note(tile.lanes, control, issuer, flow);
      control.retire(issuer, code_.at(control.pc(issuer)), flow);
    }
    return true;
  }

  /// Until the deadline of the cohort's lowest tile.
  Cycles cyclesLeft(const Cohort& cohort) const {
    const Lane& lane = job_.lanes[lowestLane(cohort.lanes)];
    return lane.deadline - std::min(lane.deadline, lane.origin + cohort.control.cycle());
  }

  Executor& executor_;
  GroupJob& job_;
  const Code& code_;
  std::span<const Cohort> cohorts_;
  std::array<WorkerRun, kMaxWorkers> runs_;
  MemoryJournal journal_;
  AccessLog log_;
};

}  // namespace

std::optional<std::vector<Cohort>> runAhead(Executor& executor, std::span<const Cohort> cohorts,
                                            const Checkpoint& checkpoint) {
  GroupJob& job = executor.job();
  const auto registers = std::make_unique<TileGroup>(job.group());
  const ComputeRecord record = job.record;

  RunAhead attempt(executor, cohorts);
  std::optional<std::vector<Cohort>> synced = attempt.run(checkpoint);
  if (!synced) {
    attempt.undoStores();
    job.group() = *registers;
    job.record = record;
    executor.noteTrapEnables();
  }
  return synced;
}

}  // namespace tilesim

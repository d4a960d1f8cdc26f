#include "systemc/sequencer.hpp"

#include <algorithm>
#include <tuple>

#include "systemc/elaboration.hpp"
#include "tilesim/isa/default_float_mode.hpp"

namespace tilesim {
namespace {

/// Far beyond any run, and far from overflowing when added to a time.
constexpr Cycles kNever = Cycles{1} << 62;

constexpr Cycles kClockedProgressInterval = 256;

}  // namespace

Sequencer::Sequencer(const Target& target, const SimulationOptions& options, SystemCKernel* kernel)
    : target_(target),
      options_(options),
      kernel_(kernel),
      time_(target),
      store_(target),
      issueListener_(
          [this](const IssueEvent& event) { guarded([&] { observers_.issue(event); }); }),
      decoupledMemory_("decoupled_memory", store_),
      exchange_("exchange", target, decoupledMemory_),
      decoupled_(options),
      clocked_(options.clocked, target, store_, clock_, exchange_, kernel == nullptr) {
  addMethod("sequence", [this] { sequence(); }, &phaseOver_, &exchange_.done());
  addMethod("drive_clock", [this] { driveClock(); }, &clockEdge_);
}

void Sequencer::load(std::shared_ptr<const Program> program) {
  if (run_) throw Error("a chip cannot load a program while it runs");
  code_ = Code(std::move(program), target_);
  decoupled_.load(*code_);
  for (unsigned tile = 0; tile < target_.tiles; ++tile) code_->loadData(store_.view(TileId{tile}));
}

void Sequencer::attach(Observer& observer) {
  observers_.add(observer);
  if (auto* intervener = dynamic_cast<Intervener*>(&observer)) intervener_ = intervener;
}

void Sequencer::start(const Schedule& schedule) {
  if (!code_) throw Error("a chip cannot run before it has loaded a program");
  if (run_) throw Error("the chip has a run that is not finished");
  observers_.start(target_, code_->program());
  std::vector<TileId> probed;
  for (unsigned tile = 0; tile < target_.tiles; ++tile) {
    if (observers_.interestIn(TileId{tile}).signals) probed.push_back(TileId{tile});
  }
  clocked_.probe(probed);
  run_.emplace(Run{schedule, ScheduleCursor(schedule), StepLedger(target_.tiles)});
  phaseOver_.notify(time_.untilNextCycle());
}

void Sequencer::resume(Cycles cycle) {
  if (!run_ || !run_->linkWait) throw Error("the chip is not waiting at a link");
  run_->linkWait.reset();
  run_->mayUseLink = true;
  phaseOver_.notify(std::max(time_.until(cycle), time_.untilNextCycle()));
}

RunStatistics Sequencer::finish() {
  if (!run_ || !run_->isOver) throw Error("the chip has no run that is over");
  clocked_.stopAll();
  watchedCores_.clear();
  Run run = std::move(*run_);
  run_.reset();
  if (run.failure) std::rethrow_exception(run.failure);
  return std::move(run.ledger).close(options_.profile ? &*code_ : nullptr);
}

/// An exception must not cross the kernel, which would turn it into a report of its own.
template <typename Function>
void Sequencer::guarded(Function function) {
  if (!run_ || run_->isOver) return;
  try {
    function();
  } catch (...) {
    run_->failure = std::current_exception();
    endRun();
  }
}

void Sequencer::endRun() {
  run_->isOver = true;
  stopped_.notify(sc_core::SC_ZERO_TIME);
}

void Sequencer::outsideKernel(const std::function<void()>& work) {
  const DefaultFloatMode hostMode;
  kernel_ != nullptr ? kernel_->outside(work) : work();
}

void Sequencer::sequence() {
  guarded([this] {
    if (run_->phase == Phase::Sync && run_->superstep().linkCycles &&
        !std::exchange(run_->mayUseLink, false)) {
      run_->linkWait = {run_->step, time_.now()};
      return stopped_.notify(sc_core::SC_ZERO_TIME);
    }
    if (run_->phase) endPhase();
    beginNextPhase();
  });
}

void Sequencer::beginNextPhase() {
  const std::optional<Phase> ended = run_->phase;
  run_->phaseBegin = time_.now();
  run_->record = {.tally = Tally(options_.profile)};
  if (ended == Phase::Sync && run_->superstep().linkCycles > 0U) {
    enter(Phase::Exchange);
    return phaseOver_.notify(time_.until(time_.now() + *run_->superstep().linkCycles));
  }
  if (ended == Phase::Sync && !run_->superstep().messages.empty()) return beginExchange();
  if (ended && ended != Phase::Compute) {
    if (intervener_ != nullptr) {
      outsideKernel([&] { intervener_->beforeCompute(run_->superstep(), run_->phaseBegin); });
    }
    if (!run_->superstep().launches.empty()) return beginCompute();
  }

  if (ended) reportProgress(1);
  if (const std::optional<SuperstepId> next = run_->cursor.next(ended && readPredicate())) {
    run_->step = *next;
    enter(Phase::Sync);
    exchange_.synchronise();
  } else {
    endRun();
  }
}

bool Sequencer::readPredicate() {
  std::byte value{};
  if (const auto& place = run_->superstep().predicate) {
    store_.view(place->tile).read(place->address, {&value, 1});
  }
  return value != std::byte{};
}

void Sequencer::enter(Phase phase) {
  run_->phase = phase;
  observers_.beginPhase({phase, run_->phaseName(), run_->phaseBegin, run_->phaseBegin});
}

void Sequencer::beginExchange() {
  enter(Phase::Exchange);
  const auto [plan, isNew] = run_->plans.try_emplace(run_->step);
  if (isNew) {
    outsideKernel([&] { plan->second = planExchange(run_->superstep().messages, target_); });
  }
  exchange_.transfer(plan->second);
}

void Sequencer::beginCompute() {
  enter(Phase::Compute);
  const Superstep& step = run_->superstep();
  if (std::ranges::adjacent_find(step.launches, std::greater_equal(), &TileAddress::tile) !=
      step.launches.end()) {
    throw Error("the tiles of step '" + step.computeName + "' are not in rising order");
  }

  const Cycles deadline = run_->phaseBegin + std::min(options_.maxCycles, kNever);
  std::vector<Lane> decoupled;
  decoupled.reserve(step.launches.size());
  for (const auto [tile, argument] : step.launches) {
    TileGroup& group = store_.groupOf(tile);
    const Interest interest = observers_.interestIn(tile);
    const Lane lane{&group,   laneOf(tile),     run_->phaseBegin,
                    deadline, interest.workers, observers_.ofGroups()};
    const auto core = [&] {
      return Core(lane, *code_, step.entry, run_->record,
                  interest.issues ? &issueListener_ : nullptr);
    };
    lane.start(argument);
    if (clocked_.has(tile)) {
      clocked_.start(tile, core());
    } else if (interest.issues || (intervener_ != nullptr && intervener_->willChange(tile))) {
      watchedCores_.push_back(core());
    } else {
      decoupled.push_back(lane);
    }
  }

  // How long the clock will run is unknown, so only a phase without it shows progress within.
  const double weight = anyTileNeedsClock() ? 0 : 1;
  cutoff_.reset();
  outsideKernel([&] {
    decoupled_.run(decoupled, step.entry, cutoff_, run_->record,
                   [&](double done) { reportProgress(weight * done); });
  });
  reportProgress(weight);
  anyTileNeedsClock() ? clockEdge_.notify(sc_core::SC_ZERO_TIME) : awaitLastTile();
}

void Sequencer::driveClock() {
  if (!clock_.read()) {
    clock_ = true;
    std::optional<DefaultFloatMode> hostMode;
    if (kernel_ == nullptr) hostMode.emplace();
    if (intervener_ != nullptr) guarded([this] { intervene(); });
    for (Core& core : watchedCores_) core.tick();
    return clockEdge_.notify(time_.halfPeriod());
  }
  clock_ = false;
  guarded([this] {
    clocked_.sample(time_.now(), *code_,
                    [this](const SignalEvent& event) { observers_.signals(event); });
    if (time_.now() % kClockedProgressInterval == 0) reportProgress(0);
    anyTileNeedsClock() ? clockEdge_.notify(time_.until(time_.now() + 1)) : awaitLastTile();
  });
}

void Sequencer::intervene() {
  const auto offer = [this](Core& core) {
    if (core.isRunning()) intervener_->beforeCycle(core.tile(), core.control());
  };
  std::ranges::for_each(watchedCores_, offer);
  clocked_.forEachCore(offer);
}

bool Sequencer::anyTileNeedsClock() {
  std::erase_if(watchedCores_, [](const Core& core) { return !core.isRunning(); });
  return clocked_.anyRunning() || !watchedCores_.empty();
}

/// Keeps of the record only what is the same however the tiles were run.
void Sequencer::awaitLastTile() {
  ComputeRecord& record = run_->record;
  const auto isTraced = [this](TileId tile) { return observers_.interestIn(tile).workers; };
  for (const FaultReport& halt : record.faults) cutoff_.note(halt, isTraced(halt.tile));
  const auto isCut = [&](const auto& item) {
    return !cutoff_.keeps(item.tile, isTraced(item.tile));
  };
  std::erase_if(record.arrivals, isCut);
  std::erase_if(record.faults, isCut);
  std::erase_if(record.workers, isCut);
  std::ranges::sort(record.faults, {}, &FaultReport::tile);
  std::ranges::sort(record.workers, {}, [](const WorkerEvent& event) {
    return std::tuple(event.tile, event.begin, event.worker);
  });

  // The clock may be part of the way into the cycle of a fault.
  const Cycles last = std::ranges::max(record.arrivals, {}, &ComputeRecord::Arrival::cycle).cycle;
  run_->computeEnd = last;
  phaseOver_.notify(time_.until(record.faults.empty() ? last : std::max(last, time_.now() + 1)));
}

void Sequencer::endPhase() {
  const ComputeRecord& record = run_->record;
  PhaseEvent event{*run_->phase, run_->phaseName(), run_->phaseBegin, time_.now()};
  if (event.phase == Phase::Exchange && run_->plans.contains(run_->step)) {
    const ExchangePlan& plan = run_->plans.at(run_->step);
    event.busyTileCycles = plan.receivingTileCycles;
    observers_.messages(plan, event.begin);
  } else if (event.phase == Phase::Compute) {
    event.end = run_->computeEnd;
    event.busyTileCycles = record.faults.empty() ? record.tally.bundles() : 0;
    event.computingTiles = static_cast<unsigned>(run_->superstep().launches.size());
  }
  const Accounts accounts = run_->ledger.add(run_->step, event, record);
  if (record.faults.empty()) event.accounts = accounts;
  observers_.endPhase(event, record);
  if (!record.faults.empty()) throw TileFault(record.faults.front(), run_->superstep().computeName);
}

void Sequencer::reportProgress(double withinStep) {
  if (options_.stop != nullptr && *options_.stop) throw Interrupted();
  observers_.progress(run_->cursor.progress(withinStep));
}

}  // namespace tilesim

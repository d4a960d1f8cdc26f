#include "run/debug/chip_run.hpp"

#include <algorithm>
#include <limits>

#include "chip/intervener.hpp"

namespace tilesim::debug {
namespace {

/// Makes each change in the chip's own tile, in the cycle that it was made in.
class Changer : public Intervener {
 public:
  Changer(unsigned replica, const Changes& changes) : replica_(replica), changes_(changes) {}

  Result run(const Job& job, Watchers watchers) {
    watchers.onLoaded = [&](const std::shared_ptr<Plan>& loaded) {
      plan = loaded;
      // Every run must get the same inputs, whatever happens to their files.
      for (const Plan::Input& input : plan->inputs) input.array->load();
      Engine& engine = plan->chips()[replica_];
      for (unsigned tile = 0; tile < job.settings.target.tiles; ++tile) {
        tiles.push_back(engine.tile(TileId{tile}));
      }
      engine.attach(*this);
      enter({});
    };
    watchers.mismatch = &mismatch;
    return runJob(job, watchers);
  }

  void beforeCompute(const Superstep& step, Cycles origin) override {
    enter({stage_.index + 1, origin, &step});
  }
  bool willChange(TileId tile) const override {
    return std::ranges::count(pending_, tile, &Change::tile) > 0;
  }
  void beforeCycle(TileId tile, Control& control) override {
    makeThose(
        [&](const Change* change) {
          return change->tile == tile && change->moment.cycle <= stage_.origin + control.cycle();
        },
        &control);
  }
  void onPhase(const PhaseEvent& event) override {
    now = event.end;
    if (event.phase == Phase::Compute) makeTheRest();
  }
  void onFault(const FaultReport& report) override { fault = fault.value_or(report); }

  std::shared_ptr<Plan> plan;
  std::vector<TileView> tiles;
  Cycles now = 0;
  std::optional<FaultReport> fault;
  std::optional<Mismatch> mismatch;

 private:
  virtual void onStage(const ChipRun::Stage& /*stage*/) {}

  void enter(const ChipRun::Stage& stage) {
    onStage(stage_ = stage);  // The user may add changes meanwhile.
    const auto stageOf = [](const Change& change) { return change.moment.stage; };
    for (const Change& change : std::ranges::equal_range(changes_, stage.index, {}, stageOf)) {
      pending_.push_back(&change);
    }
    if (stage.superstep == nullptr || stage.superstep->launches.empty()) makeTheRest();
  }

  void makeThose(const auto& isDue, Control* control) {
    for (const Change* change : pending_) {
      if (isDue(change)) change->makeIn(tiles[indexOf(change->tile)], control);
    }
    std::erase_if(pending_, isDue);
  }
  /// Those to tiles that were not computing at the time.
  void makeTheRest() {
    makeThose([](const Change*) { return true; }, nullptr);
  }

  unsigned replica_;
  const Changes& changes_;
  ChipRun::Stage stage_;
  std::vector<const Change*> pending_;
};

}  // namespace

void Change::makeIn(TileView view, Control* control) const {
  image.copyTo(view);
  if (jump && control != nullptr) control->moveTo(jump->first, jump->second);
}

Result runWithChanges(const Job& job, unsigned replica, const Changes& changes, Watchers watchers) {
  if (changes.empty()) return runJob(job, watchers);
  return Changer(replica, changes).run(job, std::move(watchers));
}

class ChipRun::Pauser final : public Changer {
 public:
  explicit Pauser(ChipRun& run) : Changer(run.replica_, run.changes_), run_(run) {}

  void onPhaseStart(const PhaseEvent& event) override {
    if (event.phase == Phase::Sync && run_.beforeExchange_) run_.beforeExchange_();
  }

 private:
  void onStage(const Stage& stage) override {
    run_.stage_ = stage;
    if (stage.index >= run_.wanted_) run_.pause();
  }

  ChipRun& run_;
};

ChipRun::ChipRun(const Job& job, unsigned replica, const Changes& changes)
    : job_(job), replica_(replica), changes_(changes) {
  restart();
}

ChipRun::~ChipRun() { abandon(); }

bool ChipRun::goTo(std::size_t stage, const std::function<void()>& beforeExchange) {
  const bool hasHalted = ending_ && ending_->fault;
  if (!pauser_ || stage < stage_.index || (stage == stage_.index && hasHalted)) restart();
  if (stage > stage_.index && !ending_) {
    wanted_ = stage;
    beforeExchange_ = beforeExchange;
    resume();
  }
  return !ending_ || !ending_->fault;
}

void ChipRun::check(std::vector<Finding>& findings) {
  restart(&findings);
  goTo(std::numeric_limits<std::size_t>::max());
}

Plan& ChipRun::plan() const { return *pauser_->plan; }

TileView ChipRun::tile(TileId tile) const { return pauser_->tiles.at(indexOf(tile)); }

void ChipRun::restart(std::vector<Finding>* findings) {
  abandon();
  pauser_ = std::make_unique<Pauser>(*this);
  stage_ = {};
  wanted_ = 0;
  thread_ = std::thread([this, findings] { runToEnd(findings); });
  resume();
}

void ChipRun::abandon() {
  if (thread_.joinable()) {
    {
      const std::scoped_lock lock(mutex_);
      isAbandoned_ = isChipsTurn_ = true;
    }
    turnPassed_.notify_one();
    thread_.join();
  }
  isAbandoned_ = isChipsTurn_ = false;
  pauser_.reset();
  ending_.reset();
  exception_ = nullptr;
}

void ChipRun::runToEnd(std::vector<Finding>* findings) {
  std::unique_lock lock(mutex_);
  turnPassed_.wait(lock, [this] { return isChipsTurn_; });
  lock.unlock();
  try {
    const bool endedBadly = pauser_->run(job_, {.findings = findings}).endedBadly;
    ending_ = {.mismatch = pauser_->mismatch, .endedBadly = endedBadly};
  } catch (const Interrupted&) {
    exception_ = std::current_exception();
  } catch (const Error& error) {
    ending_ = {pauser_->fault, error.what()};
    if (stage_.index == 0) exception_ = std::current_exception();  // It could not be run at all.
  } catch (...) {
    exception_ = std::current_exception();
  }
  if (ending_ && !ending_->fault) stage_ = {stage_.index + 1, pauser_->now};
  lock.lock();
  isChipsTurn_ = false;
  turnPassed_.notify_one();
}

void ChipRun::resume() {
  std::unique_lock lock(mutex_);
  isChipsTurn_ = true;
  turnPassed_.notify_one();
  turnPassed_.wait(lock, [this] { return !isChipsTurn_; });
  lock.unlock();
  beforeExchange_ = nullptr;
  if (const std::exception_ptr exception = exception_) {
    abandon();
    std::rethrow_exception(exception);
  }
}

void ChipRun::pause() {
  std::unique_lock lock(mutex_);
  isChipsTurn_ = false;
  turnPassed_.notify_one();
  turnPassed_.wait(lock, [this] { return isChipsTurn_; });
  if (isAbandoned_) throw Interrupted();
}

}  // namespace tilesim::debug

#include "chip/decoupled_engine.hpp"

#include <fmt/core.h>

#include "core/core.hpp"
#include "lanes/lock_step.hpp"

namespace tilesim {
namespace {

std::vector<GroupJob> jobsFor(std::span<const Lane> lanes, bool isProfiled) {
  std::vector<GroupJob> jobs;
  for (const Lane& lane : lanes) {
    if (jobs.empty() || &jobs.back().group() != lane.group) {
      jobs.emplace_back().record.tally = Tally(isProfiled);
    }
    jobs.back().members |= laneBit(lane.index);
    if (lane.recordsWorkers) jobs.back().recordingWorkers |= laneBit(lane.index);
    jobs.back().lanes[lane.index] = lane;
  }
  return jobs;
}

void runOneByOne(GroupJob& job, const Code& code, Address entry, const Checkpoint& checkpoint) {
  forEachLane(job.members, [&](unsigned lane) {
    Core core(job.lanes[lane], code, entry, job.record);
    while ((checkpoint(job) & laneBit(lane)) != 0 && core.isRunning()) {
      for (Cycles i = 0; i < kCheckpointInterval && core.isRunning(); ++i) core.issueNext();
    }
  });
}

LaneMask stillWanted(const GroupJob& job, Cutoff& cutoff) {
  for (const FaultReport& halt : job.record.faults) {
    cutoff.note(halt, job.lanes[laneOf(halt.tile)].recordsWorkers);
  }
  // What a group observer finds must not depend on which thread was ahead.
  if (!cutoff.anyHalted() || job.anyLane().observer != nullptr) return job.members;
  LaneMask wanted = 0;
  forEachLane(job.members, [&](unsigned index) {
    const Lane& lane = job.lanes[index];
    if (cutoff.keeps(lane.tile(), lane.recordsWorkers)) wanted |= laneBit(index);
  });
  return wanted;
}

}  // namespace

DecoupledEngine::DecoupledEngine(const SimulationOptions& options)
    : kernels_(options.lockStep ? kernelsFor(options.vectorBits) : nullptr),
      stop_(options.stop),
      pool_(options.threads) {
  if (options.vectorBits != 0 && kernelsFor(options.vectorBits) == nullptr) {
    throw Error(fmt::format("this host has no {}-bit vectors", options.vectorBits));
  }
}

void DecoupledEngine::load(const Code& code) {
  code_ = &code;
  if (kernels_ != nullptr) vectorCode_.emplace(code, *kernels_);
}

void DecoupledEngine::run(std::span<const Lane> lanes, Address entry, Cutoff& cutoff,
                          ComputeRecord& record, const std::function<void(double)>& onProgress) {
  std::vector<GroupJob> jobs = jobsFor(lanes, record.tally.isProfiled());
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<std::size_t> finished = 0;
  std::atomic<bool> stopping = false;
  const auto report = [&] {
    try {
      onProgress(static_cast<double>(finished) / static_cast<double>(jobs.size()));
    } catch (...) {
      stopping = true;
      throw;
    }
  };
  const Checkpoint checkpoint = [&](const GroupJob& job) -> LaneMask {
    if (std::this_thread::get_id() == caller) report();
    return stopping || (stop_ != nullptr && *stop_) ? 0 : stillWanted(job, cutoff);
  };

  pool_.forEach(jobs.size(), [&](std::size_t index) {
    if (kernels_ != nullptr) {
      runInLockStep(jobs[index], *vectorCode_, entry, checkpoint);
    } else {
      runOneByOne(jobs[index], *code_, entry, checkpoint);
    }
    ++finished;
  });
  for (const GroupJob& job : jobs) record.append(job.record);
}

}  // namespace tilesim

#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "chip/cutoff.hpp"
#include "chip/thread_pool.hpp"
#include "core/group_job.hpp"
#include "lanes/vector_code.hpp"
#include "tilesim/model/simulation_options.hpp"

namespace tilesim {

/// Tiles share nothing between barriers, so this runs each ahead to the next one, outside
/// simulated time and on all cores.
class DecoupledEngine {
 public:
  explicit DecoupledEngine(const SimulationOptions& options);

  /// The code must outlive the runs that follow.
  void load(const Code& code);

  /// Runs the lanes, which are in rising order, and adds what they did to `record`. `onProgress`
  /// gets the part that is done, on the calling thread. What it throws ends the run.
  void run(std::span<const Lane> lanes, Address entry, Cutoff& cutoff, ComputeRecord& record,
           const std::function<void(double)>& onProgress);

 private:
  const KernelSet* kernels_;  // Null for one tile at a time.
  const std::atomic<bool>* stop_;
  const Code* code_ = nullptr;
  std::optional<VectorCode> vectorCode_;
  ThreadPool pool_;
};

}  // namespace tilesim

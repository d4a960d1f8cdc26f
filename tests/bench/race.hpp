#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include <benchmark/benchmark.h>

#include "bench/workload.hpp"
#include "tilesim/model/simulation_options.hpp"

// Each benchmark times two things in turn and reports the median ratio of their rates, which holds
// up on a busy host where the rates themselves do not.
namespace tilesim::bench {

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// Does some work, and returns its rate.
using Contender = std::function<double()>;

/// `work` returns how much it did.
template <typename Work>
Contender timed(const Work& work) {
  return [work] { return rateOf(work); };
}

inline void race(benchmark::State& state, const Contender& subject, const Contender& baseline) {
  subject();  // The first run touches memory for the first time.
  baseline();
  std::vector<double> subjects;
  std::vector<double> baselines;
  std::vector<double> ratios;
  while (state.KeepRunning()) {
    subjects.push_back(subject());
    baselines.push_back(baseline());
    ratios.push_back(subjects.back() / baselines.back());
  }
  state.counters = {{"subject/s", median(subjects)},
                    {"baseline/s", median(baselines)},
                    {"ratio", median(ratios)}};
}

inline bool hasVectors(benchmark::State& state, unsigned bits) {
  if (bits == 0 || std::ranges::count(vectorWidths(), bits) != 0) return true;
  state.SkipWithError("skipped: this host has no vectors of that width");
  return false;
}

#define RACE(...) BENCHMARK_CAPTURE(__VA_ARGS__)->Iterations(11)->Unit(benchmark::kMillisecond)

}  // namespace tilesim::bench

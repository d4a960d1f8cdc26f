#pragma once

#include "support/stopwatch.hpp"
#include "tilesim/model/observer.hpp"

namespace tilesim::cli {

/// Shows on standard error, if that is a terminal and the run is long. It leaves nothing behind.
class ProgressBar final : public Observer {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() override;

  void onStart(const Target& target, const Program& program) override;
  void onProgress(double fraction) override;

 private:
  static constexpr double kQuietSeconds = 0.5;

  bool isTerminal_;
  bool isShown_ = false;
  Stopwatch stopwatch_;
  double nextDraw_ = kQuietSeconds;  // In seconds.
};

}  // namespace tilesim::cli

#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace tilesim {

/// Shares numbered tasks among host threads, the caller's included. Threads start when first
/// needed.
class ThreadPool {
 public:
  /// Zero for one on each core.
  explicit ThreadPool(unsigned threads);

  /// Starts `task(0)` to `task(count - 1)` in that order, and waits for them. If one throws, no
  /// more are started, and the exception comes out here.
  void forEach(std::size_t count, const std::function<void(std::size_t)>& task);

 private:
  void serve(const std::stop_token& stop);
  void work();

  unsigned size_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  const std::function<void(std::size_t)>* task_ = nullptr;
  std::size_t count_ = 0;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<unsigned> busyHelpers_ = 0;
  std::atomic<unsigned> round_ = 0;  // Counts the calls of `forEach`.
  std::exception_ptr failure_;
  std::vector<std::jthread> helpers_;  // Last, so that they stop before the rest goes.
};

}  // namespace tilesim

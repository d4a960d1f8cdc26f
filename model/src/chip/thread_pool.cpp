#include "chip/thread_pool.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace tilesim {
namespace {

/// Waking a thread takes as long as a short step, and the next step is seldom far behind.
template <typename Condition>
void lingerUntil(Condition condition) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point end = Clock::now() + std::chrono::microseconds(250);
  while (!condition() && Clock::now() < end) std::this_thread::yield();
}

}  // namespace

ThreadPool::ThreadPool(unsigned threads)
    : size_(threads != 0 ? threads : std::max(1U, std::thread::hardware_concurrency())) {}

void ThreadPool::forEach(std::size_t count, const std::function<void(std::size_t)>& task) {
  std::unique_lock lock(mutex_);
  while (helpers_.size() + 1 < std::min<std::size_t>(size_, count)) {
    helpers_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
  }
  task_ = &task;
  count_ = count;
  next_ = 0;
  lock.unlock();
  ++round_;
  if (count > 1) changed_.notify_all();

  work();

  lingerUntil([this] { return busyHelpers_ == 0; });
  lock.lock();
  changed_.wait(lock, [this] { return busyHelpers_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadPool::serve(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return next_ < count_; })) {
    ++busyHelpers_;
    lock.unlock();
    work();
    const unsigned round = round_;
    lock.lock();
    --busyHelpers_;
    lock.unlock();
    changed_.notify_all();
    lingerUntil([&] { return round_ != round || stop.stop_requested(); });
    lock.lock();
  }
}

void ThreadPool::work() {
  try {
    for (std::size_t index = next_++; index < count_; index = next_++) (*task_)(index);
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    failure_ = std::current_exception();
    next_ = count_;
  }
}

}  // namespace tilesim

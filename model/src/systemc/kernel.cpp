#include "systemc/kernel.hpp"

#include <mutex>
#include <systemc>
#include <utility>

/// The shared library refers to this for the `main` that it exports. A program with a `main` of
/// its own never calls it, and one with an `sc_main` replaces it.
extern "C" __attribute__((weak)) int sc_main(int /*argc*/, char** /*argv*/) { return 1; }

namespace tilesim {
namespace {

std::recursive_mutex& turn() {
  static std::recursive_mutex mutex;
  return mutex;
}

/// Calls `after` however `work` ends.
template <typename After>
void runThen(const std::function<void()>& work, After after) {
  try {
    work();
  } catch (...) {
    after();
    throw;
  }
  after();
}

}  // namespace

SystemCKernel::SystemCKernel() {
  const std::scoped_lock lock(turn());
  context_ = std::make_unique<sc_core::sc_simcontext>();
}

SystemCKernel::~SystemCKernel() {
  enter();
  context_.reset();
  leave();
}

void SystemCKernel::inside(const std::function<void()>& work) {
  enter();
  runThen(work, [this] { leave(); });
}

void SystemCKernel::outside(const std::function<void()>& work) {
  leave();
  runThen(work, [this] { enter(); });
}

void SystemCKernel::enter() {
  turn().lock();
  displaced_ = std::exchange(sc_core::sc_curr_simcontext, context_.get());
}

void SystemCKernel::leave() {
  sc_core::sc_curr_simcontext = displaced_;
  turn().unlock();
}

}  // namespace tilesim

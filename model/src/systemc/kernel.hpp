#pragma once

#include <functional>
#include <memory>

namespace sc_core {
class sc_simcontext;
}

namespace tilesim {

/// A SystemC kernel of one's own. SystemC elaborates once for each context, and keeps the current
/// one in a plain global; so each of these has a context, and they take turns under one lock.
class SystemCKernel {
 public:
  SystemCKernel();
  SystemCKernel(const SystemCKernel&) = delete;
  SystemCKernel& operator=(const SystemCKernel&) = delete;
  ~SystemCKernel();

  /// Everything that touches SystemC, down to destroying a module, must happen in here.
  void inside(const std::function<void()>& work);

  /// From inside, even from a process: lets other kernels run during work that needs none.
  void outside(const std::function<void()>& work);

 private:
  void enter();
  void leave();

  std::unique_ptr<sc_core::sc_simcontext> context_;
  sc_core::sc_simcontext* displaced_ = nullptr;  // Perhaps that of the user's own sc_main.
};

}  // namespace tilesim

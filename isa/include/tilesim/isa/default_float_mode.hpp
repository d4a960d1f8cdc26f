#pragma once

#include <cfenv>

namespace tilesim {

/// While it lives, this thread's arithmetic rounds to nearest, keeps subnormals and never traps,
/// whatever the caller has set. Threads started meanwhile inherit the mode.
class DefaultFloatMode {
 public:
  DefaultFloatMode() {
    fegetmode(&callers_);
    fesetmode(FE_DFL_MODE);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() { fesetmode(&callers_); }

 private:
  femode_t callers_{};
};

}  // namespace tilesim

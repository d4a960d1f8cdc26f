#pragma once

#include <systemc>

namespace tilesim {

/// A signal that shows what a module did last, for a waveform or a testbench to watch. The module
/// writes it from whichever process calls it.
template <typename T>
using Probe = sc_core::sc_signal<T, sc_core::SC_UNCHECKED_WRITERS>;

/// Driving probes costs a tile more than executing does, so a module can be told not to.
/// Modules declare their working state before their probes, to keep it in one cache line with this.
class Probed {
 public:
  void setProbing(bool on) { probing_ = on; }
  bool isProbing() const { return probing_; }

 private:
  bool probing_ = true;
};

}  // namespace tilesim

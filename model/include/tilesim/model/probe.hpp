#pragma once

#include <array>
#include <ostream>
#include <string>
#include <systemc>

namespace tilesim {

/// A signal that shows what a module did last, for a waveform or a testbench to watch. The module
/// writes it from whichever process calls it.
template <typename T>
using Probe = sc_core::sc_signal<T, sc_core::SC_UNCHECKED_WRITERS>;

/// Several values on one signal. `sc_trace` numbers them from 0.
template <typename T, std::size_t Size>
struct ProbeArray : std::array<T, Size> {
  friend std::ostream& operator<<(std::ostream& out, const ProbeArray& values) {
    for (const T& value : values) out << (&value == values.data() ? "" : " ") << value;
    return out;
  }
  friend void sc_trace(sc_core::sc_trace_file* file, const ProbeArray& values,
                       const std::string& name) {
    for (std::size_t i = 0; i < Size; ++i)
      sc_core::sc_trace(file, values[i], name + std::to_string(i));
  }
};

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

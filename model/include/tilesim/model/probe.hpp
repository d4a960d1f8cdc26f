#pragma once

#include <systemc>

namespace tilesim {

/// A signal that shows what a module did last, for a waveform or a testbench to watch. The module
/// writes it from whichever process calls it.
template <typename T>
using Probe = sc_core::sc_signal<T, sc_core::SC_UNCHECKED_WRITERS>;

}  // namespace tilesim

#pragma once

#include <cstdint>

#include "tilesim/isa/matrix.hpp"
#include "tilesim/model/probe.hpp"

namespace tilesim {

class MatrixInterface : public virtual sc_core::sc_interface {
 public:
  virtual MatrixResult multiply(const MatrixRequest& request) = 0;
};

/// The multipliers of AMP and SLIC. The sums that they feed are each worker's own accumulators.
class MatrixUnit final : public sc_core::sc_module, public MatrixInterface, public Probed {
  std::uint64_t macs_ = 0;

 public:
  explicit MatrixUnit(const sc_core::sc_module_name& name) : sc_module(name) {}

  MatrixResult multiply(const MatrixRequest& request) override;

  std::uint64_t macs() const { return macs_; }

  // Unit 0 of the last request.
  Probe<std::uint64_t> input{"input"};
  Probe<std::uint64_t> weights{"weights"};
  Probe<float> term{"term"};
  /// Of every unit.
  Probe<ProbeArray<float, kMatrixUnits>> terms{"terms"};
};

void sc_trace(sc_core::sc_trace_file* file, const MatrixUnit& unit, const std::string& name);

}  // namespace tilesim

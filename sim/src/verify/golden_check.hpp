#pragma once

#include <optional>

#include "run/job.hpp"
#include "tilesim/golden/chip.hpp"
#include "tilesim/sim/engine.hpp"
#include "verify/mismatch.hpp"

namespace tilesim {

golden::Parameters goldenParameters(const RunSettings& job);
golden::Array toGolden(const HostArray& array);

/// Does a job again on the golden model, and compares.
class GoldenCheck {
 public:
  /// Comes before the run: for a strict job it puts noise in the workers, and the same in the
  /// golden chip's generators.
  GoldenCheck(const Job& job, Engine& engine);

  /// Comes after it, once. Describes the first difference in the output or the generators.
  std::optional<Mismatch> compare(const Tensor& tensor, const HostArray& output);

 private:
  golden::Array runGolden();
  std::optional<Mismatch> compareGenerators() const;

  const Job& job_;
  Engine& engine_;
  golden::Chip chip_;
};

}  // namespace tilesim

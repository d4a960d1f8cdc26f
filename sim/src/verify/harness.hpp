#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tilesim/codelets/codelet.hpp"
#include "tilesim/model/simulation_options.hpp"
#include "tilesim/model/target.hpp"

namespace tilesim {

struct VerifyOptions {
  /// Most cases use only the first of its tiles, or the first few.
  Target target;
  SimulationOptions simulation;
  /// Chooses the inputs, and the seeds that the operations get.
  std::uint64_t seed = 0;
  /// They stand in for the built-in codelets of the same names.
  std::vector<Codelet> replacements;
};

struct Verdict {
  std::size_t cases = 0;  // Up to and with any that failed.
  /// Which case failed, and how.
  std::optional<std::string> failure;
};

/// Runs a built-in codelet through each operation that lists it, at awkward lengths and in every
/// mode, under `Verification::Strict`. A fault is a failure, and so is having no case that runs it.
Verdict verifyCodelet(std::string_view name, const VerifyOptions& options);

}  // namespace tilesim

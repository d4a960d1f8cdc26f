#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ops/operation.hpp"
#include "run/vertex_state.hpp"
#include "support/host_array.hpp"
#include "tilesim/sim/verify.hpp"
#include "verify/findings.hpp"
#include "verify/mismatch.hpp"

namespace tilesim {

/// One way to make a job that runs a codelet.
struct Route {
  const Operation* operation;
  const CodeletCheck* check;
};

struct CaseSize {
  unsigned tiles;
  std::size_t elements;
};

/// What the harness makes its cases from.
struct Campaign {
  std::string codelet;
  std::vector<Route> routes;
  /// These are run at one length only.
  std::vector<Route> singleRoutes;
  std::size_t maxElements = std::numeric_limits<std::size_t>::max();  // On a tile.
  bool stochasticRounding = true;
  /// Whether to add cases with traps on, for which `makeInputs` must give suitable values.
  bool traps = false;
  Filler paddingWithTraps = Filler::Zeros;
  std::optional<Tolerance> tolerance;
  std::vector<IgnoredFinding> ignored;
  /// If it is empty, the inputs are awkward values of the route's type.
  std::function<std::vector<HostArray>(const CaseSize&, std::uint64_t seed, bool traps)> makeInputs;
  /// Completes a route's operation, where that depends on the size.
  std::function<void(Operation&, const CaseSize&)> fit;
};

/// Runs the cases, as strict jobs, until one fails. It is a failure too if none of
/// them runs the codelet.
Verdict runCampaign(const Campaign& campaign, const VerifyOptions& options);

/// For a codelet whose fields are those that `declareFields` gives for the state. The test's
/// `values` and `lengths` then name buffers, whose shapes do not count.
Verdict verifyCodelet(const CodeletTest& test, const VertexState& state,
                      std::span<const CodeletBuffer> buffers, const VerifyOptions& options);

}  // namespace tilesim

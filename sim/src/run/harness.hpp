#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "ops/operation.hpp"
#include "support/host_array.hpp"
#include "tilesim/sim/verify.hpp"

namespace tilesim {

/// One way to make a job that runs a codelet.
struct Route {
  const Operation* operation;
  const CodeletCheck* check;
};

/// What the harness makes its cases from.
struct Campaign {
  std::string codelet;
  std::vector<Route> routes;
  /// These are run at one length only.
  std::vector<Route> singleRoutes;
  std::size_t maxElements = std::numeric_limits<std::size_t>::max();  // On a tile.
  bool stochasticRounding = true;
  /// If it is empty, the inputs are awkward values of the route's type.
  std::function<std::vector<HostArray>(const Shape&, std::uint64_t seed)> makeInputs;
};

/// Runs the cases, as strict jobs, until one fails. It is a failure too if none of
/// them runs the codelet.
Verdict runCampaign(const Campaign& campaign, const VerifyOptions& options);

}  // namespace tilesim

#pragma once

#include <span>

#include "run/vertex_state.hpp"
#include "tilesim/sim/verify.hpp"

namespace tilesim {

/// For a codelet whose fields are those that `declareFields` gives for the state. The test's
/// `values` and `lengths` then name buffers, whose shapes do not count.
Verdict verifyCodelet(const CodeletTest& test, const VertexState& state,
                      std::span<const CodeletBuffer> buffers, const VerifyOptions& options);

}  // namespace tilesim

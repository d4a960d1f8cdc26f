#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tilesim/codelets/codelet.hpp"
#include "tilesim/golden/array.hpp"
#include "tilesim/golden/chip.hpp"
#include "tilesim/golden/layout.hpp"
#include "tilesim/model/simulation_options.hpp"
#include "tilesim/model/target.hpp"
#include "tilesim/sim/values.hpp"

// The verification harness. Link `tilesim::verify`.
//
// It runs a codelet at awkward lengths, on awkward values and in every floating-point mode. A case
// fails if an output or a generator differs from the golden model's, a byte beside an output
// changes, a `Checker` finds anything, or a tile faults.
namespace tilesim {

struct VerifyOptions {
  /// Most cases use only the first of its tiles, or the first few.
  Target target;
  SimulationOptions simulation;
  /// Chooses the inputs, and the seeds that the operations get.
  std::uint64_t seed = 0;
  /// Runs only the case of this number, from 1.
  std::optional<std::size_t> onlyCase;
  /// They stand in for the built-in codelets of the same names.
  std::vector<Codelet> replacements;
};

struct Verdict {
  /// How many were run, up to and with any that failed.
  std::size_t cases = 0;
  /// Which case failed, and how.
  std::optional<std::string> failure;
  /// As `onlyCase`, with the other options the same, it reproduces the failure.
  std::optional<std::size_t> failedCase;
};

/// Checks a built-in codelet, or its replacement, through each operation that uses it.
Verdict verifyCodelet(std::string_view name, const VerifyOptions& options = {});

/// Whole tensors, by the names of their fields.
using GoldenTensors = std::map<std::string, golden::Array, std::less<>>;

/// A codelet of your own, and what it must compute. Each of its tensor fields gets a tensor of the
/// case's length, unless `lengths` says otherwise, and each tile that holds elements runs one
/// vertex on them.
struct CodeletTest {
  Codelet codelet;
  /// For the scalar fields, and for any input field that is to be a single element.
  std::map<std::string, Values, std::less<>> values;
  /// A scalar field that is set to the vertex's number of elements, if there is one.
  std::string countField;

  /// Writes the output and in-out tensors, and draws from the chip's generators as the codelet
  /// does. The layout says which tile has which elements. An exception ends the verification.
  std::function<void(golden::Chip&, const golden::Layout&, GoldenTensors&)> golden;

  /// May change the inputs of each case: for a codelet that does not take NaN, say.
  std::function<void(GoldenTensors&)> adjustInputs;
  /// The most that one vertex can take.
  std::size_t maxElements = std::numeric_limits<std::size_t>::max();
  /// Whether half of the cases have it on.
  bool stochasticRounding = true;

  /// For a tensor field of another length: its elements in a vertex that has n of the case's. For
  /// the result of a reduction it gives 1. The whole tensor is the vertices' parts in turn.
  std::map<std::string, std::function<std::size_t(std::size_t n)>, std::less<>> lengths = {};
  /// Whether the last cases have floating-point traps on. Their inputs are from 0.5 to 2, and the
  /// $a registers and accumulators start as signalling NaNs.
  bool traps = true;
  /// Whether the bytes beside each buffer then hold such NaNs too, and not zeros.
  bool nanPadding = false;
  /// Unless both are zero, outputs need only be this close, as in NumPy's `isclose`.
  double rtol = 0;
  double atol = 0;
  /// Findings that fail no case, such as "read-race@k.S:12".
  std::vector<std::string> ignore = {};
};

/// Throws an `Error` for a test that cannot be run, such as one whose source does not assemble.
Verdict verifyCodelet(const CodeletTest& test, const VerifyOptions& options = {});

}  // namespace tilesim

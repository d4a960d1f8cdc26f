#pragma once

#include "tilesim/codelets/codelet.hpp"

namespace tilesim::test {

/// "Xor", on one worker, byte by byte: each span of `out` becomes that of `in` xor `key`, and xor
/// its old contents if it is in-out. It faults on a span that is not aligned as declared.
Codelet xorCodelet(Type type, unsigned alignment, Access out = Access::Output);

/// "Sign": each worker writes its number plus `*base` to the words of its share of `out`, in grains
/// of three. The sum passes through both ends of the worker's scratch.
Codelet signCodelet();

/// "Tally", on the supervisor: starts a worker that adds `step[0] + step[1]` to `*total`. It uses
/// all of its stack and overwrites every register.
Codelet tallyCodelet();

/// "Stream": copies the first 8 bytes of `in` to `out` with an instruction that accesses both, and
/// sets `*apart` to 1; or, at its fallback entry, does it with separate instructions and sets 0.
Codelet streamCodelet();

/// "Spin" never exits.
Codelet spinCodelet();

}  // namespace tilesim::test

#pragma once

#include <cstdint>

// The chip only bounds the error of some of these functions. Here all are correctly rounded.
namespace tilesim::semantics {

enum class Elementary : std::uint8_t { InverseRoot, Exp, Exp2, Ln, Log2, Tanh, Sigmoid };

using FloatFunction = float (*)(float);

/// With IEEE's results at the edges.
FloatFunction floatFunction(Elementary function);

/// The nearest half to the function's value, for the bits of each half. An infinity gives a NaN.
const float* halfFunctionTable(Elementary function);

}  // namespace tilesim::semantics

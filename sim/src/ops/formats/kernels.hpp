#pragma once

#include <optional>
#include <string>

#include "ops/argument_checks.hpp"
#include "ops/formats/noise.hpp"
#include "tilesim/codelets/quantise.hpp"
#include "tilesim/sim/mx.hpp"

namespace tilesim {

/// Picks the shortest kernels that are right for a format.
struct Variants {
  const FloatFormat& format;
  /// At run time the format may be any other of its class.
  bool varies;

  QuantiseVariant quantise(const RoundConfig& rounding, const RandomSettings& random, Type input,
                           Type output) const;
  /// For a cast from `input`. The variant says which type it wants the quantised values in.
  PackVariant pack(Type codes, Type input) const;
  PackVariant unpack(Type codes, Type values) const;

  /// Whether the route `NearestBfloat16` can stand in for both quantising and packing.
  bool roundsWhilePacking(const RoundConfig& rounding, Type input) const;
};

/// The bits that a code fills with its padding, or 0 if it has none.
unsigned paddedWidthIn(Type storage);

/// A compute set that the program runs next.
ComputeSet addStep(Graph& graph, program::Sequence& program, const std::string& name);

/// Adds the step that works out the kernels' constants, for values or codes of that type.
Tensor addFormatParameters(Graph& graph, const Tensor& descriptor, Type storage,
                           program::Sequence& program, const std::string& name);
Tensor addFormatParameters(Graph& graph, const FloatFormat& format, Type storage,
                           program::Sequence& program, const std::string& name);

/// Refuses a caller's random bits that do not suit the rounding, or an input of that shape.
void checkRandomBits(const ArgumentChecks& arguments, const Graph& graph,
                     const std::optional<Tensor>& randomBits, const RoundConfig& rounding,
                     const Shape& shape);

// The parts of an MX format.

/// That of Int8 is the whole numbers up to 255, each of which stands for so many 64ths.
FloatFormat elementFormatOf(MxFormat format);
/// What rounds the elements, once they have been divided by their scales.
GfloatCast elementCastOf(MxFormat format, RoundConfig rounding);
Shape mxScalesShape(Shape elements);

/// Adds the vertices of one format, for the elements of a mapping. It checks nothing.
struct FormatKernels {
  Graph& graph;
  Variants variants;
  Tensor parameters;

  void quantise(const Tensor& input, const Tensor& output, const RoundConfig& rounding,
                const std::optional<Tensor>& randomBits, const TileMapping& mapping,
                ComputeSet computeSet) const;
  void pack(const PackVariant& variant, const Tensor& values, const Tensor& codes,
            const TileMapping& mapping, ComputeSet computeSet) const;
  void unpack(const Tensor& codes, const Tensor& values, const TileMapping& mapping,
              ComputeSet computeSet) const;
};

}  // namespace tilesim

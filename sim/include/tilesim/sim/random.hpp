#pragma once

#include <cstdint>
#include <numbers>
#include <string>

#include "tilesim/sim/graph.hpp"
#include "tilesim/sim/program.hpp"

// Random operations, with the names, the argument order and the bits of Graphcore's poprand.
//
// With a `seed`, two uint32 that are read at run time, an operation runs from that seed and
// `seedModifier`, and leaves the workers' generators as they were. With none, it draws from the
// generators as they are. Under `Seeding::Mixed` a seed may have a third word, the number of a
// replica, which must be below 2,048. Without it, that number is 0.
//
// The result is a new variable laid out like `reference`, whose type and values are not read.
// The same seed gives the same values only with the same layout.
//
// A call that throws leaves the graph and the program as they were.
namespace tilesim {

/// Gives every worker of every tile a stream of its own.
void setSeed(Graph& graph, const Tensor& seed, std::uint32_t seedModifier,
             program::Sequence& program, const std::string& name = "setSeed");

/// The generators' states: uint32 [tiles, workers, 4], in the order of the $PRNG registers.
Tensor getHwSeeds(Graph& graph, program::Sequence& program, const std::string& name = "getHwSeeds");
void setHwSeeds(Graph& graph, const Tensor& hwSeeds, program::Sequence& program,
                const std::string& name = "setHwSeeds");

/// Float, half or int32, on the closed interval.
Tensor uniform(Graph& graph, const Tensor* seed, std::uint32_t seedModifier,
               const Tensor& reference, Type type, double min, double max,
               program::Sequence& program, const std::string& name = "uniform");

/// Float, half or int32, with a logarithm that is uniform; 1 <= min < max. `base` affects only
/// rounding. The seed does not reach the cast to half, which under stochastic rounding draws.
Tensor logUniform(Graph& graph, const Tensor* seed, std::uint32_t seedModifier,
                  const Tensor& reference, Type type, double min, double max,
                  program::Sequence& program, double base = std::numbers::e,
                  const std::string& name = "logUniform");

/// Float, half or int32: one with probability floor(65536 p) / 65536, and otherwise zero.
Tensor bernoulli(Graph& graph, const Tensor* seed, std::uint32_t seedModifier,
                 const Tensor& reference, Type type, double p, program::Sequence& program,
                 const std::string& name = "bernoulli");

/// Float or half. The chip's Gaussian is a multiple of 1/32, and at most 5.8125 in size.
Tensor normal(Graph& graph, const Tensor* seed, std::uint32_t seedModifier, const Tensor& reference,
              Type type, double mean, double stddev, program::Sequence& program,
              const std::string& name = "normal");

/// The same, drawn again where it is more than `alpha` deviations from the mean. The attempts are
/// limited, and the rare element that fails them all is the mean.
Tensor truncatedNormal(Graph& graph, const Tensor* seed, std::uint32_t seedModifier,
                       const Tensor& reference, Type type, double mean, double stddev, double alpha,
                       program::Sequence& program, const std::string& name = "truncatedNormal");

/// Float or half. Each element is kept and scaled with probability floor(65536 keep) / 65536, and
/// is otherwise zero, even if it was NaN. The work is done on the reference's tiles.
Tensor dropout(Graph& graph, const Tensor* seed, std::uint32_t seedModifier, const Tensor& input,
               const Tensor& reference, double keep, double scale, program::Sequence& program,
               const std::string& name = "dropout");

/// Unless `outputClonesRef`, the same values are laid out like the input.
Tensor dropout(Graph& graph, const Tensor* seed, std::uint32_t seedModifier, const Tensor& input,
               const Tensor& reference, double keep, double scale, bool outputClonesRef,
               program::Sequence& program, const std::string& name = "dropout");

/// Multiplies the input by a scaled Bernoulli mask, so a dropped NaN stays NaN. The mask is like
/// the reference, which must broadcast to the input. The result is laid out as `mul` would do it.
Tensor shapedDropout(Graph& graph, const Tensor* seed, std::uint32_t seedModifier,
                     const Tensor& input, const Tensor& reference, double keep, double scale,
                     program::Sequence& program, const std::string& name = "shapedDropout");

}  // namespace tilesim

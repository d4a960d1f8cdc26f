#pragma once

#include "tilesim/golden/quantise.hpp"
#include "worker.hpp"

// A sample h lies in [0, 1]. None of this is for the Bernoulli density, which has no sample.
namespace tilesim::golden {

/// h 2^bits for a grain, in the chip's float arithmetic.
Lanes drawNoise(Worker& worker, const Noise& noise, int bits);

/// The chance that h is at least the threshold, by the density's formula.
double chanceOfAtLeast(const Noise& noise, double threshold);

}  // namespace tilesim::golden

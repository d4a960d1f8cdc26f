#pragma once

#include <cstddef>
#include <map>
#include <span>

// Pearson's chi-squared tests. Each returns the chance of a fit at least as bad.
namespace tilesim::test {

/// The probability of each outcome.
using Distribution = std::map<double, double>;

Distribution binomialDistribution(int trials, double probability);

/// Rare outcomes are pooled with their neighbours. One that the law lacks gives zero.
double goodnessOfFit(std::span<const double> outcomes, const Distribution& law);

/// Whether four bits of a word say anything about those of the word `distance`, a power of two, on.
double independence(std::span<const double> words, std::size_t distance, unsigned shift);

}  // namespace tilesim::test
